//! One entry of a page.

use serde::Serialize;

use crate::build_manifest::StoredViolation;

#[derive(Serialize)]
pub(crate) struct Card<'a, Details> {
    pub section: &'a str,
    pub name: &'a str,
    pub status: Option<CardStatus>,
    pub headline: String,
    /// The text that the search covers in addition to the visible text.
    pub keywords: String,
    pub thumbnail: Option<Thumbnail<'a>>,
    /// The width and height in px that contain the entry's images, if it has any.
    pub size: Option<[f64; 2]>,
    /// The values of the body, which is rendered separately.
    #[serde(skip)]
    pub details: Details,
}

#[derive(Serialize)]
pub(crate) struct Thumbnail<'a> {
    /// `None` if the map failed to render.
    pub url: Option<String>,
    pub caption: &'a str,
}

/// The CSS class that sets the colour of a card.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CardStatus {
    Error,
    Warning,
    Improved,
}

impl CardStatus {
    pub fn from_violations(violations: &[StoredViolation]) -> Option<Self> {
        let has_error = violations.iter().map(StoredViolation::is_error).max();
        has_error.map(|is_error| if is_error { Self::Error } else { Self::Warning })
    }
}
