"""Gets the bytes that a path means. The path rules themselves are in the `files` component."""
