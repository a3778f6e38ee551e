//! End-to-end tests through the real components, in one binary so that they link once.

mod cli;
mod compile_cache;
mod components;
mod corpus;
mod disk;
mod host;
mod paths;
mod pictures;
mod remote;
mod result_cache;
mod support;
mod views;
