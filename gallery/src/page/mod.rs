//! Renders the two static HTML pages: a gallery's index and a diff.

mod card;
mod document;
mod pane;
mod row;

pub(crate) use card::{Card, CardStatus, Thumbnail};
pub(crate) use document::{FILE_NAME, Page, PageHeader, encode_url, remove_entry_scripts};
pub(crate) use pane::{Pane, supports_dark_scheme};
pub(crate) use row::{Row, format_rows};
