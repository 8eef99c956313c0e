//! The bundled font files, and those that a caller provides.

use std::fmt;
use std::sync::Arc;

use skrifa::{FontRef, MetadataProvider};

pub(super) const FONT_COUNT: usize = 12;

/// The faces of each family are in the order regular, bold, italic, bold italic. Families from
/// `Font::MONO` on have no italic faces.
static FONT_FILES: [&[u8]; FONT_COUNT] = [
    include_bytes!("../../fonts/LiberationSans-Regular.ttf"),
    include_bytes!("../../fonts/LiberationSans-Bold.ttf"),
    include_bytes!("../../fonts/LiberationSans-Italic.ttf"),
    include_bytes!("../../fonts/LiberationSans-BoldItalic.ttf"),
    include_bytes!("../../fonts/LiberationSerif-Regular.ttf"),
    include_bytes!("../../fonts/LiberationSerif-Bold.ttf"),
    include_bytes!("../../fonts/LiberationSerif-Italic.ttf"),
    include_bytes!("../../fonts/LiberationSerif-BoldItalic.ttf"),
    include_bytes!("../../fonts/LiberationMono-Regular.ttf"),
    include_bytes!("../../fonts/LiberationMono-Bold.ttf"),
    include_bytes!("../../fonts/DejaVuSans.ttf"),
    include_bytes!("../../fonts/DejaVuSans-Bold.ttf"),
];

/// A bundled font face.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Font(usize);

impl Font {
    /// Liberation Sans, which has the metrics of Arial and Helvetica.
    pub const SANS: Self = Self(0);
    /// Liberation Sans Bold.
    pub const SANS_BOLD: Self = Self(1);
    /// Liberation Serif, which has the metrics of Times.
    pub const SERIF: Self = Self(4);
    /// Liberation Mono, which has the metrics of Courier.
    pub const MONO: Self = Self(8);
    /// `DejaVu Sans`, which also supplies the glyphs that the others lack.
    pub const DEJAVU: Self = Self(10);

    /// Iterates over all bundled faces, in a fixed order.
    #[must_use]
    pub fn iter_all() -> impl ExactSizeIterator<Item = Self> {
        (0..FONT_FILES.len()).map(Self)
    }

    /// The face of this family with the given weight and slant.
    #[must_use]
    pub fn with_style(self, bold: bool, italic: bool) -> Self {
        let has_italic = self.0 < Self::MONO.0;
        let regular = self.0 - self.0 % if has_italic { 4 } else { 2 };
        Self(regular + usize::from(bold) + 2 * usize::from(italic && has_italic))
    }

    /// The TrueType data. Its licence is in the crate's `fonts` directory.
    #[must_use]
    pub fn data(self) -> &'static [u8] {
        FONT_FILES[self.0]
    }

    pub(super) fn index(self) -> usize {
        self.0
    }

    pub(super) fn is_bold(self) -> bool {
        self.0 % 2 == 1
    }

    pub(super) fn is_liberation(self) -> bool {
        self.0 < Self::DEJAVU.0
    }
}

/// A face in a TrueType or OpenType file that the caller provides.
#[derive(Clone, PartialEq, Eq)]
pub struct FontFile {
    /// The content of the file.
    pub data: Arc<[u8]>,
    /// The index of the face in a collection, or else 0.
    pub face_index: u32,
}

impl FontFile {
    /// Whether the face is valid and has a glyph for `character`.
    #[must_use]
    pub fn has_glyph(&self, character: char) -> bool {
        font_data_has_glyph(&self.data, self.face_index, character)
    }
}

impl fmt::Debug for FontFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "face {} of {} bytes", self.face_index, self.data.len())
    }
}

/// Like [`FontFile::has_glyph`], for borrowed `data`.
#[must_use]
pub fn font_data_has_glyph(data: &[u8], face_index: u32, character: char) -> bool {
    FontRef::from_index(data, face_index).is_ok_and(|font| font.charmap().map(character).is_some())
}
