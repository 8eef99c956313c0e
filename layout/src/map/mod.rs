//! The engine's input: a metro map with all references resolved and no geometry.

mod model;
mod options;
pub(crate) mod setters;
mod span;
pub(crate) mod value;

pub use model::*;
pub use options::*;
pub use span::{Span, Spanned};
