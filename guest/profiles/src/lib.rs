//! The profile table and the sizing rules.
