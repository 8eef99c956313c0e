//! Light and dark colour schemes.

/// The value of the CSS media feature `prefers-color-scheme`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ColorScheme {
    /// Dark on light.
    #[default]
    Light,
    /// Light on dark.
    Dark,
}

impl ColorScheme {
    pub(crate) const ALL: [Self; 2] = [Self::Light, Self::Dark];
}
