//! Builds galleries of diagrams and shows what a change did to them.
//!
//! [`build_gallery`] renders the entries of a [`GalleryConfig`] with a caller-supplied renderer. [`Diff`] compares
//! two directories of SVGs from any tool. A [`Checkout`] is a temporary worktree of another git
//! revision.
//!
//! ```
//! use railcheck_gallery::Diff;
//!
//! let directory = tempfile::tempdir()?;
//! for (side, fill) in [("base", "red"), ("head", "blue")] {
//!     let svg = format!(
//!         r#"<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">
//!              <rect width="4" height="5" fill="{fill}"/></svg>"#
//!     );
//!     std::fs::create_dir(directory.path().join(side))?;
//!     std::fs::write(directory.path().join(side).join("a.svg"), svg)?;
//! }
//! let [base, head] = ["base", "head"].map(|side| directory.path().join(side));
//! let diff = Diff::compute(&base, &head, &Default::default())?;
//! assert_eq!(diff.entries[0].changed_pixels, 20);
//! diff.write(&directory.path().join("review"), None)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build;
mod build_manifest;
mod checkout;
mod config;
mod diff;
mod error;
mod files;
mod git;
mod lfs;
mod output_ownership;
mod page;
mod repository_files;
mod text_format;

pub use build::{
    BuildResult, RenderOutput, RenderedSvg, build_empty_gallery, build_gallery, contains_svg,
    is_built,
};
pub use build_manifest::{BuildRecord, StoredViolation};
pub use checkout::{Checkout, Repository};
pub use config::{GalleryConfig, GalleryEntry};
pub use diff::{
    BaselineFn, Change, ChangedElement, CheckFn, DEFAULT_PIXEL_TOLERANCE, Diff, DiffOptions, Edit,
    EditKind, ElementChanges, GallerySide, MovedElement, Sentence, Status,
};
pub use error::Error;
pub use git::create_command;
pub use repository_files::RepositoryFiles;
