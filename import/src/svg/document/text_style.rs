//! Font and text layout properties.

use std::rc::Rc;

use railcheck_diagram::text::ShapingOptions;

use crate::svg::css::values::{
    DEFAULT_FONT_SIZE, is_bold, is_italic, parse_font_size, parse_length,
};
use crate::svg::document::html_defaults::{is_html, iter_html_defaults};
use crate::svg::element::{Element, get_tag};

#[derive(Clone)]
pub(crate) struct TextStyle {
    pub families: Rc<str>,
    pub size: f64,
    pub bold: bool,
    pub italic: bool,
    /// `direction`, `font-kerning` and `font-variant-ligatures`.
    pub shaping: ShapingOptions,
    pub letter_spacing: FontRelativeLength,
    pub word_spacing: FontRelativeLength,
    pub indent: FontRelativeLength,
    /// `text-anchor`, as the fraction of the line width before the anchor point.
    pub anchor: f64,
    /// `text-align`, as the fraction of the free width left of the line. `None` for `start`.
    pub align: Option<f64>,
    pub dominant_baseline: Baseline,
    pub line_height: LineHeight,
    pub white_space: WhiteSpace,
    pub word_break: WordBreak,
    pub transform: TextTransform,
    pub is_vertical: bool,
    /// Whether there is an underline, an overline and a line through the text.
    pub decorations: [bool; 3],
    pub non_inherited: NonInheritedTextStyle,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct NonInheritedTextStyle {
    pub alignment_baseline: Option<Baseline>,
    /// `baseline-shift` in SVG, `vertical-align` in HTML.
    pub vertical_align: VerticalAlign,
    pub overrides_bidi: bool,
}

/// A length that can depend on the element's font size, which a later declaration may change.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct FontRelativeLength {
    px: f64,
    em: f64,
}

#[derive(Clone, Copy)]
pub(crate) enum LineHeight {
    Normal,
    /// A multiple of the font size of each element that inherits it.
    Factor(f64),
    Length(FontRelativeLength),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WhiteSpace {
    Normal,
    NoWrap,
    Pre,
    PreWrap,
    PreLine,
    BreakSpaces,
}

/// Where a line may break inside a word.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WordBreak {
    Never,
    /// `overflow-wrap: break-word`, which does not reduce the min-content width.
    OnOverflow,
    /// `overflow-wrap: anywhere`.
    Anywhere,
    /// `word-break: break-all`.
    Always,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TextTransform {
    None,
    Uppercase,
    Lowercase,
    Capitalize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Baseline {
    Alphabetic,
    Middle,
    Central,
    Mathematical,
    Hanging,
    Top,
    Bottom,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum VerticalAlign {
    #[default]
    Baseline,
    Sub,
    Super,
    Top,
    Middle,
    Bottom,
    /// A shift upwards.
    Length(FontRelativeLength),
}

impl TextStyle {
    pub fn initial() -> Self {
        Self {
            families: "serif".into(),
            size: DEFAULT_FONT_SIZE,
            bold: false,
            italic: false,
            shaping: ShapingOptions::default(),
            letter_spacing: FontRelativeLength::default(),
            word_spacing: FontRelativeLength::default(),
            indent: FontRelativeLength::default(),
            anchor: 0.0,
            align: None,
            dominant_baseline: Baseline::Alphabetic,
            line_height: LineHeight::Normal,
            white_space: WhiteSpace::Normal,
            word_break: WordBreak::Never,
            transform: TextTransform::None,
            is_vertical: false,
            decorations: [false; 3],
            non_inherited: NonInheritedTextStyle::default(),
        }
    }

    /// Turns the style of the parent of `element` into its own style before author declarations.
    pub fn apply_element_defaults(&mut self, element: Element) {
        let parent_size = self.size;
        self.non_inherited = NonInheritedTextStyle::default();
        let line_height = if let LineHeight::Length(length) = &mut self.line_height {
            Some(length)
        } else {
            None
        };
        let lengths = [&mut self.letter_spacing, &mut self.word_spacing, &mut self.indent];
        for length in lengths.into_iter().chain(line_height) {
            *length = FontRelativeLength { px: length.resolve(parent_size), em: 0.0 };
        }
        if is_html(element) {
            for (name, value) in iter_html_defaults(element) {
                self.apply_declaration(name, value, parent_size);
            }
        } else if get_tag(element) == "foreignObject" {
            self.white_space = WhiteSpace::Normal;
        }
    }

    pub fn is_text_property(name: &str) -> bool {
        ["font", "text-", "word-"].iter().any(|prefix| name.starts_with(prefix))
            || matches!(name, "dominant-baseline" | "alignment-baseline" | "baseline-shift")
            || matches!(name, "letter-spacing" | "line-height" | "white-space" | "space")
            || matches!(name, "vertical-align" | "overflow-wrap")
            || matches!(name, "direction" | "unicode-bidi" | "writing-mode")
    }

    /// Returns `None` if the property is unknown or its value is invalid.
    pub fn apply_declaration(&mut self, name: &str, value: &str, parent_size: f64) -> Option<()> {
        let parse_spacing = || match value {
            "normal" | "initial" => Some(FontRelativeLength::default()),
            _ => FontRelativeLength::parse(value),
        };
        match name {
            "font" => self.apply_font_shorthand(value, parent_size)?,
            "font-family" if !value.is_empty() => self.families = value.into(),
            "font-size" => {
                self.size = parse_font_size(value, parent_size).filter(|&size| size >= 0.0)?;
            }
            "font-weight" => self.bold = is_bold(value),
            "font-style" => self.italic = is_italic(value),
            "font-kerning" => self.shaping.disable_kerning = value == "none",
            "font-variant-ligatures" => {
                self.shaping.disable_ligatures = matches!(value, "none" | "no-common-ligatures");
            }
            "direction" => self.shaping.is_right_to_left = value == "rtl",
            "unicode-bidi" => self.non_inherited.overrides_bidi = value.ends_with("override"),
            "writing-mode" => {
                self.is_vertical = value.starts_with("tb") || value.starts_with("vertical");
            }
            "letter-spacing" => self.letter_spacing = parse_spacing()?,
            "word-spacing" => self.word_spacing = parse_spacing()?,
            "text-indent" => self.indent = parse_spacing()?,
            "line-height" => self.line_height = LineHeight::parse(value)?,
            "text-anchor" => self.anchor = parse_alignment(value)?.unwrap_or(0.0),
            "text-align" => self.align = parse_alignment(value)?,
            "text-transform" => self.transform = TextTransform::parse(value)?,
            // A descendant cannot remove a decoration.
            "text-decoration" | "text-decoration-line" => {
                let keywords = ["underline", "overline", "line-through"];
                for (is_drawn, keyword) in self.decorations.iter_mut().zip(keywords) {
                    *is_drawn |= value.contains(keyword);
                }
            }
            "dominant-baseline" if value == "auto" => self.dominant_baseline = Baseline::Alphabetic,
            "dominant-baseline" => self.dominant_baseline = Baseline::parse(value)?,
            "alignment-baseline" => self.non_inherited.alignment_baseline = Baseline::parse(value),
            "baseline-shift" | "vertical-align" => {
                self.non_inherited.vertical_align = VerticalAlign::parse(value)?;
            }
            "white-space" | "space" => self.white_space = WhiteSpace::parse(value)?,
            "word-break" | "word-wrap" | "overflow-wrap" => {
                self.word_break = match (name == "word-break", value) {
                    (true, "break-all") => WordBreak::Always,
                    (true, "break-word") | (false, "anywhere") => WordBreak::Anywhere,
                    (false, _) if self.word_break == WordBreak::Always => return None,
                    (false, "break-word") => WordBreak::OnOverflow,
                    (true, _) if self.word_break != WordBreak::Always => return None,
                    _ => WordBreak::Never,
                };
            }
            _ => return None,
        }
        Some(())
    }

    fn apply_font_shorthand(&mut self, value: &str, parent_size: f64) -> Option<()> {
        let font = svgtypes::FontShorthand::from_str(value).ok()?;
        let after_size = value.split_once('/').and_then(|(_, rest)| rest.split_whitespace().next());
        for (name, value) in [
            ("font-style", font.font_style.unwrap_or_default()),
            ("font-weight", font.font_weight.unwrap_or_default()),
            ("font-size", font.font_size),
            ("font-family", font.font_family),
            ("line-height", after_size.unwrap_or("normal")),
        ] {
            self.apply_declaration(name, value, parent_size);
        }
        Some(())
    }
}

/// Parses a value of `text-align` or `text-anchor` as in [`TextStyle::align`].
#[expect(clippy::option_option, reason = "the outer `None` is an invalid value")]
fn parse_alignment(value: &str) -> Option<Option<f64>> {
    Some(match value.trim_start_matches("-webkit-") {
        "start" | "justify" | "initial" => None,
        "left" => Some(0.0),
        "middle" | "center" => Some(0.5),
        "end" | "right" => Some(1.0),
        _ => return None,
    })
}

impl FontRelativeLength {
    fn parse(value: &str) -> Option<Self> {
        let px = parse_length(value, 0.0, 0.0)?;
        Some(Self { px, em: parse_length(value, 1.0, 1.0)? - px })
    }

    pub fn resolve(self, font_size: f64) -> f64 {
        self.px + self.em * font_size
    }
}

impl LineHeight {
    fn parse(value: &str) -> Option<Self> {
        Some(match value.parse::<f64>() {
            Ok(factor) => Self::Factor(factor.is_finite().then_some(factor)?),
            Err(_) if matches!(value, "normal" | "initial") => Self::Normal,
            Err(_) => Self::Length(FontRelativeLength::parse(value)?),
        })
    }
}

impl WhiteSpace {
    fn parse(value: &str) -> Option<Self> {
        Some(match value {
            "normal" | "default" | "initial" => Self::Normal,
            "nowrap" => Self::NoWrap,
            "pre" | "preserve" => Self::Pre,
            "pre-wrap" => Self::PreWrap,
            "pre-line" => Self::PreLine,
            "break-spaces" => Self::BreakSpaces,
            _ => return None,
        })
    }

    pub fn collapses_spaces(self) -> bool {
        matches!(self, Self::Normal | Self::NoWrap | Self::PreLine)
    }

    pub fn preserves_newlines(self) -> bool {
        !matches!(self, Self::Normal | Self::NoWrap)
    }

    pub fn wraps_lines(self) -> bool {
        !matches!(self, Self::NoWrap | Self::Pre)
    }

    /// Whether spaces at the end of a line count towards its width.
    pub fn measures_trailing_spaces(self) -> bool {
        matches!(self, Self::Pre | Self::BreakSpaces)
    }
}

impl TextTransform {
    fn parse(value: &str) -> Option<Self> {
        Some(match value {
            "none" | "initial" => Self::None,
            "uppercase" => Self::Uppercase,
            "lowercase" => Self::Lowercase,
            "capitalize" => Self::Capitalize,
            _ => return None,
        })
    }
}

impl Baseline {
    fn parse(value: &str) -> Option<Self> {
        Some(match value {
            "alphabetic" => Self::Alphabetic,
            "middle" => Self::Middle,
            "central" => Self::Central,
            "mathematical" => Self::Mathematical,
            "hanging" => Self::Hanging,
            "text-before-edge" | "before-edge" => Self::Top,
            "text-after-edge" | "after-edge" | "ideographic" => Self::Bottom,
            _ => return None,
        })
    }
}

impl VerticalAlign {
    fn parse(value: &str) -> Option<Self> {
        Some(match value {
            "baseline" | "initial" => Self::Baseline,
            "sub" => Self::Sub,
            "super" => Self::Super,
            "top" | "text-top" => Self::Top,
            "middle" => Self::Middle,
            "bottom" | "text-bottom" => Self::Bottom,
            _ => Self::Length(FontRelativeLength::parse(value)?),
        })
    }
}
