//! End-to-end tests through the real components, in one binary so that they link once.

mod agent_setup;
mod cli;
mod compile_cache;
mod components;
mod composition;
mod conformance;
mod contained;
mod conversation;
mod corpus;
mod disk;
mod edge;
mod guard_properties;
mod host;
mod mcp;
mod mutated;
mod paths;
mod pictures;
mod remote;
mod result_cache;
mod support;
mod vector;
mod views;
