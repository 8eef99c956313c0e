//! Gives `usvg` the fonts for characters that no bundled font has. All other text reaches it as
//! paths.

use railcheck_diagram::text::{Font, FontFile};
use resvg::usvg::{self, FontData, FontKey};

/// The key of the bundled font, which draws an empty box. Other keys are indices of fallback fonts.
const BUNDLED_FONT_KEY: FontKey = FontKey(u64::MAX);

pub(crate) struct FontResolver<'a>(pub &'a [FontFile]);

impl usvg::FontResolver for FontResolver<'_> {
    fn select_font(&self, _: &usvg::Font) -> Option<FontKey> {
        Some(BUNDLED_FONT_KEY)
    }

    fn select_fallback(
        &self,
        character: char,
        _: &usvg::Font,
        used: &[FontKey],
    ) -> Option<FontKey> {
        let mut fonts = (0..).map(FontKey).zip(self.0);
        fonts
            .find(|(key, font)| !used.contains(key) && font.has_glyph(character))
            .map(|(key, _)| key)
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        if key == BUNDLED_FONT_KEY {
            return Some(FontData::new(Font::SANS.data(), 0));
        }
        let font = self.0.get(usize::try_from(key.0).ok()?)?;
        Some(FontData::new(font.data.clone(), font.face_index))
    }
}
