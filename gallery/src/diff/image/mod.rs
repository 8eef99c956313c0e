//! Decides whether two SVGs look the same. A change is visible unless the opposite is proved.

mod ignored_text;
mod markup;
mod names;
mod outlines;
mod pixels;
mod visibility;

pub(super) use ignored_text::remove_matches;
pub(super) use pixels::MAX_REGIONS;
pub(super) use visibility::{Visibility, compare_images, round_to_u64};
