//! Matches the graphs of two diagrams, and lists the edits between them by their visible labels.

mod connections;
mod edit;
mod edits;
mod matcher;
mod view;

pub use edit::{Edit, EditKind};
pub(super) use matcher::GraphMatching;
