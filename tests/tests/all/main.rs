//! End-to-end tests through the real components, in one binary so that they link once.

mod cli;
mod compile_cache;
mod components;
mod disk;
mod host;
mod paths;
mod remote;
mod result_cache;
mod support;
mod views;
