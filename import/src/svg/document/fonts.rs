//! Font matching: selects an embedded face, or a metric-compatible bundled one, for a
//! `font-family`.

use base64::Engine;
use itertools::Itertools;
use railcheck_diagram::text::{Face, Font};

use crate::svg::css::declaration::Declaration;
use crate::svg::css::syntax::{parse_url, split_commas, unquote};
use crate::svg::css::values::{is_bold, is_italic};
use crate::svg::document::text_style::TextStyle;

/// The limit on the total decompressed size of embedded fonts. Bundled fonts replace the rest.
const MAX_DECODED_BYTES: usize = 64 << 20;
const MAX_EMBEDDED_FONTS: usize = 64;

/// Each bundled font, with the family names that have the same metrics.
const METRIC_COMPATIBLE_FAMILIES: [(Font, &[&str]); 4] = [
    (
        Font::SANS,
        &[
            "Helvetica Neue",
            "Helvetica",
            "Arial",
            "sans-serif",
            "Arimo",
            "Liberation Sans",
            "system-ui",
        ],
    ),
    (
        Font::SERIF,
        &["Times", "Times New Roman", "Times-Roman", "serif", "Tinos", "Liberation Serif"],
    ),
    (Font::MONO, &["Courier", "Courier New", "monospace", "Cousine", "Liberation Mono"]),
    (Font::DEJAVU, &["DejaVu Sans", "Bitstream Vera Sans"]),
];

const MONOSPACE_NAME_PARTS: &[&str] = &["mono", "courier", "consolas", "menlo"];
#[rustfmt::skip]
const SANS_SERIF_NAME_PARTS: &[&str] = &[
    "sans", "arial", "helvetica", "verdana", "tahoma", "trebuchet", "segoe ui", "calibri", "roboto",
    "ubuntu", "lucida", "system", "gothic", "yahei", "pingfang",
];

/// A font file from an `@font-face` rule.
pub(crate) struct EmbeddedFont {
    family: String,
    bold: bool,
    italic: bool,
    pub data: Vec<u8>,
}

pub(crate) struct Fonts<'a> {
    pub embedded: Vec<(&'a EmbeddedFont, Face<'a>)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum FontChoice {
    Bundled(Font),
    /// An index into [`Fonts::embedded`].
    Embedded(usize),
}

impl<'a> Fonts<'a> {
    pub fn new(files: &'a [EmbeddedFont]) -> Self {
        let parse = |file: &'a EmbeddedFont| {
            Some((file, Face::parse(&file.data, Font::SANS.with_style(file.bold, file.italic))?))
        };
        Self { embedded: files.iter().filter_map(parse).collect() }
    }

    pub fn face(&self, choice: FontChoice) -> &Face<'a> {
        match choice {
            FontChoice::Bundled(font) => font.face(),
            FontChoice::Embedded(index) => &self.embedded[index].1,
        }
    }

    /// Selects the first available family, or else a bundled font of the same generic family.
    pub fn select_font(&self, style: &TextStyle) -> FontChoice {
        self.iter_candidates(style).next().unwrap_or_else(|| select_substitute(style))
    }

    /// Selects the first face of the families of `style` that has `character`. A tool may split an
    /// embedded family into subsets.
    pub fn select_font_with_glyph(&self, style: &TextStyle, character: char) -> Option<FontChoice> {
        let substitute = std::iter::once_with(|| select_substitute(style));
        self.iter_candidates(style)
            .chain(substitute)
            .find(|&choice| self.face(choice).has_glyph(character))
    }

    /// Returns the first family of `style` if it is neither embedded nor has a bundled equivalent.
    pub fn find_missing_family<'s>(&self, style: &'s TextStyle) -> Option<&'s str> {
        let family = style.families.split(',').next().map(unquote)?;
        self.iter_family_faces(family, style).next().is_none().then_some(family)
    }

    fn iter_candidates(&self, style: &TextStyle) -> impl Iterator<Item = FontChoice> {
        style.families.split(',').flat_map(|family| self.iter_family_faces(unquote(family), style))
    }

    /// Iterates over the faces of `family`, from the closest match to `style`.
    fn iter_family_faces(
        &self,
        family: &str,
        style: &TextStyle,
    ) -> impl Iterator<Item = FontChoice> {
        let embedded = (self.embedded.iter().enumerate())
            .filter(|(_, (file, _))| file.family.eq_ignore_ascii_case(family))
            .sorted_by_key(|(_, (file, _))| (file.italic != style.italic, file.bold != style.bold))
            .map(|(index, _)| FontChoice::Embedded(index));
        let bundled = METRIC_COMPATIBLE_FAMILIES
            .iter()
            .filter(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(family)))
            .map(|(font, _)| FontChoice::Bundled(font.with_style(style.bold, style.italic)));
        embedded.chain(bundled)
    }
}

fn select_substitute(style: &TextStyle) -> FontChoice {
    FontChoice::Bundled(guess_generic_font(&style.families).with_style(style.bold, style.italic))
}

/// Selects a bundled font like the commonly installed one that `families` names. If it names none,
/// a browser uses its default font, which is serif.
fn guess_generic_font(families: &str) -> Font {
    // An emoji font is listed for its emoji alone.
    let families = families.to_lowercase().replace("segoe ui emoji", "");
    let contains_any = |parts: &[&str]| parts.iter().any(|part| families.contains(part));
    if contains_any(MONOSPACE_NAME_PARTS) {
        Font::MONO
    } else if contains_any(SANS_SERIF_NAME_PARTS) {
        Font::SANS
    } else {
        Font::SERIF
    }
}

/// Decodes the fonts that `@font-face` rules embed as data URLs.
pub(crate) fn decode_font_faces(rules: &[Vec<Declaration>]) -> Vec<EmbeddedFont> {
    let mut remaining_bytes = MAX_DECODED_BYTES;
    let decode = |rule: &Vec<Declaration>| {
        let value = |name| {
            rule.iter()
                .rfind(|declaration| declaration.name == name)
                .map_or("", |declaration| &*declaration.value)
        };
        let mut urls = split_commas(value("src")).filter_map(parse_url);
        let url = urls.find(|url| url.starts_with("data:"))?;
        let (_, encoded) = url.split_once(";base64,")?;
        let file = base64::engine::general_purpose::STANDARD.decode(encoded).ok()?;
        Some(EmbeddedFont {
            family: unquote(value("font-family")).to_owned(),
            bold: is_bold(value("font-weight")),
            italic: is_italic(value("font-style")),
            data: decompress_font(file, &mut remaining_bytes)?,
        })
    };
    rules.iter().take(MAX_EMBEDDED_FONTS).filter_map(decode).collect()
}

fn decompress_font(file: Vec<u8>, remaining_bytes: &mut usize) -> Option<Vec<u8>> {
    let mut reserve = |bytes: usize| {
        let fits = bytes < *remaining_bytes;
        *remaining_bytes = remaining_bytes.saturating_sub(bytes);
        fits
    };
    match file.first_chunk()? {
        b"wOFF" => wuff::decompress_woff1_with_custom_z(&file, &mut |table, size| {
            let inflate =
                || miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(table, size).ok();
            reserve(size).then(inflate).flatten().ok_or_else(|| "invalid font table".into())
        })
        .ok(),
        b"wOF2" if reserve(0) => {
            wuff::decompress_woff2(&file).ok().filter(|font| reserve(font.len()))
        }
        _ => Some(file),
    }
}
