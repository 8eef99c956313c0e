//! Compares two galleries. A byte comparison determines which entries changed, and comparisons of
//! the graphs, the images and the violations describe each change.

mod alignment;
mod card;
mod compute;
mod element_index;
mod elements;
mod entry;
mod graph;
mod image;
mod loaded;
mod matching;
mod messages;
mod model;
mod options;
mod output;
mod renames;
mod sentence;
mod side;
mod style;
mod summary;
mod text;
mod text_pruning;
mod violations;
mod xml;

pub use elements::{ChangedElement, ElementChanges, MovedElement};
pub use graph::{Edit, EditKind};
pub(crate) use loaded::read_diagram;
pub use model::{Change, Diff, Status};
pub use options::{BaselineFn, CheckFn, DEFAULT_PIXEL_TOLERANCE, DiffOptions};
pub use sentence::Sentence;
pub(crate) use side::EntryFiles;
pub use side::GallerySide;
