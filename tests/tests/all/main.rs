//! End-to-end tests through the real components, in one binary so that they link once.

mod support;
