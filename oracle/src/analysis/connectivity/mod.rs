//! Reconstructs the connectivity and the overlaps of metro lines from the drawn strokes alone.

mod bridges;
mod expected_model;
mod graph_builder;
mod overlaps;
mod reachability;
mod stroke_graph;
#[cfg(test)]
mod tests;
mod traversal;

pub(crate) use expected_model::{MarkerBounds, OwnerMap, compute_stroke_scale, get_expected_model};
pub(crate) use overlaps::{Overlap, Overlaps};
pub(crate) use reachability::ConnectivityDiff;
