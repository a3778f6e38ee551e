"""Loads the components and runs them under limits. Nothing outside this package sees wasmtime."""
