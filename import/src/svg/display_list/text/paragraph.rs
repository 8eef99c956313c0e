//! Collects styled characters, and shapes them into clusters of glyphs.

use std::mem::replace;
use std::ops::Range;
use std::rc::Rc;

use railcheck_diagram::Limitation;
use railcheck_diagram::text::{Glyph, ShapingOptions, shape_text, split_directional_runs};

use crate::svg::document::Document;
use crate::svg::document::fonts::FontChoice;
use crate::svg::document::style::ComputedStyle;
use crate::svg::document::text_style::{TextStyle, TextTransform};
use crate::svg::element::Element;

/// Stands for an inline box in the text.
pub(crate) const OBJECT_REPLACEMENT: char = '\u{fffc}';
/// The work to select a face for one span, or to shape one run, in steps.
const RUN_STEPS: usize = 400;
/// The work to shape and position one byte of text, in steps.
const STEPS_PER_TEXT_BYTE: usize = 40;

/// The characters of one `<text>` element, or of one inline formatting context.
#[derive(Default)]
pub(crate) struct Paragraph<'a> {
    /// The text after white space processing and `text-transform`.
    pub text: String,
    pub spans: Vec<Span<'a>>,
    /// In logical order. Empty until [`Self::shape`].
    pub clusters: Vec<Cluster>,
    glyphs: Vec<Glyph>,
    /// Whether `text` ends with a space that a following space collapses into.
    has_collapsible_end: bool,
}

/// The characters of one text node.
pub(crate) struct Span<'a> {
    pub node: Element<'a>,
    pub style: Rc<ComputedStyle<'a>>,
    /// The first available font.
    pub font: FontChoice,
    pub is_font_substituted: bool,
    /// The byte offset of its end in the text.
    end: usize,
}

/// Characters whose glyphs are positioned as a unit.
pub(crate) struct Cluster {
    /// Byte offsets in the text.
    pub range: Range<usize>,
    pub span_index: usize,
    pub font: FontChoice,
    /// The bidirectional embedding level.
    pub level: u8,
    /// In user units, with letter and word spacing.
    pub advance: f64,
    glyph_range: Range<usize>,
}

/// How a character is separated from the one before it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Boundary {
    None,
    /// It is shifted or rotated, so it forms no ligature, but it is kerned and joined.
    Glyph,
    /// It has an absolute position, so it is shaped separately.
    Chunk,
}

/// Consecutive characters that are shaped together.
struct ShapingRun {
    range: Range<usize>,
    font: FontChoice,
    font_size: f64,
    level: u8,
    options: ShapingOptions,
    has_glyph_boundary: bool,
}

impl<'a> Paragraph<'a> {
    /// Appends the characters of the text `node`, as a new span unless all of them collapse.
    pub fn push_text(
        &mut self,
        node: Element<'a>,
        style: &Rc<ComputedStyle<'a>>,
        preserve_newlines: bool,
        document: &Document,
    ) {
        let (start, source) = (self.text.len(), node.text().unwrap_or(""));
        if !document.budget.consume(STEPS_PER_TEXT_BYTE * source.len()) {
            return;
        }
        for character in source.chars() {
            let is_newline = character == '\n' && preserve_newlines;
            let is_space = character.is_ascii_whitespace() && !is_newline;
            let is_collapsible = is_space && style.text.white_space.collapses_spaces();
            let is_line_start = self.text.is_empty() || self.text.ends_with('\n');
            let follows_space = replace(&mut self.has_collapsible_end, is_collapsible);
            if !(is_collapsible && (follows_space || is_line_start)) {
                self.push_transformed(if is_space { ' ' } else { character }, &style.text);
            }
        }
        if self.text.len() > start {
            self.push_span(node, style, document);
        }
    }

    /// Appends a line feed or [`OBJECT_REPLACEMENT`] as a span that stands for `element`.
    pub fn push_control(
        &mut self,
        character: char,
        element: Element<'a>,
        style: &Rc<ComputedStyle<'a>>,
        document: &Document,
    ) {
        self.text.push(character);
        self.has_collapsible_end = false;
        self.push_span(element, style, document);
    }

    fn push_transformed(&mut self, character: char, style: &TextStyle) {
        let is_inside_word =
            |last: char| last.is_alphanumeric() || matches!(last, '\'' | '’' | '_');
        match style.transform {
            TextTransform::Lowercase => self.text.extend(character.to_lowercase()),
            TextTransform::Capitalize if self.text.ends_with(is_inside_word) => {
                self.text.push(character);
            }
            TextTransform::Uppercase | TextTransform::Capitalize => {
                self.text.extend(character.to_uppercase());
            }
            TextTransform::None => self.text.push(character),
        }
    }

    fn push_span(&mut self, node: Element<'a>, style: &Rc<ComputedStyle<'a>>, document: &Document) {
        document.budget.consume(RUN_STEPS + style.text.families.len());
        let missing_family = document.fonts.find_missing_family(&style.text);
        if let Some(family) = missing_family {
            document.record_limitation(Limitation::MissingFont(family.to_owned()));
        }
        self.spans.push(Span {
            node,
            style: Rc::clone(style),
            font: document.fonts.select_font(&style.text),
            is_font_substituted: missing_family.is_some(),
            end: self.text.len(),
        });
    }

    /// Fills `clusters`. `find_boundary` takes the byte offset of a character.
    pub fn shape(
        &mut self,
        is_right_to_left: bool,
        find_boundary: impl Fn(usize) -> Boundary,
        document: &Document,
    ) {
        if self.has_collapsible_end && self.text.ends_with(' ') {
            self.text.pop();
        }
        self.clusters.reserve(self.text.len());
        self.glyphs.reserve(self.text.len());
        for run in self.split_shaping_runs(is_right_to_left, find_boundary, document) {
            if document.budget.consume(RUN_STEPS) {
                self.shape_run(&run, document);
            }
        }
    }

    fn split_shaping_runs(
        &self,
        is_right_to_left: bool,
        find_boundary: impl Fn(usize) -> Boundary,
        document: &Document,
    ) -> Vec<ShapingRun> {
        let mut runs: Vec<ShapingRun> = Vec::new();
        let (mut span_index, mut follows_control) = (0, false);
        for (range, paragraph_level) in split_directional_runs(&self.text, is_right_to_left) {
            for (offset, character) in self.text[range.clone()].char_indices() {
                let start = range.start + offset;
                span_index += usize::from(start >= self.spans[span_index].end);
                let span = &self.spans[span_index];
                let style = &span.style.text;
                let level = match (style.non_inherited.overrides_bidi, style.shaping) {
                    (false, _) => paragraph_level,
                    (true, options) => 2 - u8::from(options.is_right_to_left),
                };
                let options = ShapingOptions {
                    is_right_to_left: level % 2 == 1,
                    disable_ligatures: style.shaping.disable_ligatures
                        || style.letter_spacing.resolve(style.size) != 0.0,
                    ..style.shaping
                };
                let font = select_character_font(span, character, document);
                let is_control = matches!(character, '\n' | OBJECT_REPLACEMENT);
                let starts_run = replace(&mut follows_control, is_control) || is_control;
                let (end, font_size) = (start + character.len_utf8(), style.size);
                let boundary = find_boundary(start);
                match runs.last_mut() {
                    Some(last)
                        if (last.font, last.font_size, last.level, last.options)
                            == (font, font_size, level, options)
                            && !starts_run
                            && boundary != Boundary::Chunk =>
                    {
                        last.range.end = end;
                        last.has_glyph_boundary |= boundary == Boundary::Glyph;
                    }
                    _ => {
                        runs.push(ShapingRun {
                            range: start..end,
                            font,
                            font_size,
                            level,
                            options,
                            has_glyph_boundary: false,
                        });
                    }
                }
            }
        }
        runs
    }

    fn shape_run(&mut self, run: &ShapingRun, document: &Document) {
        let (first_cluster, text) = (self.clusters.len(), &self.text[run.range.clone()]);
        let (clusters, glyphs) = (&mut self.clusters, &mut self.glyphs);
        let mut push_glyph = |mut glyph: Glyph| {
            let start = run.range.start + glyph.cluster;
            if clusters[first_cluster..].last().is_none_or(|last| last.range.start != start) {
                clusters.push(Cluster {
                    range: start..run.range.end,
                    span_index: self.spans.partition_point(|span| span.end <= start),
                    font: run.font,
                    level: run.level,
                    advance: 0.0,
                    glyph_range: glyphs.len()..glyphs.len(),
                });
            }
            if let Some(cluster) = clusters.last_mut() {
                glyph.offset.x += cluster.advance;
                cluster.advance += glyph.advance;
                cluster.glyph_range.end += 1;
                glyphs.push(glyph);
            }
        };
        if text.starts_with(['\n', OBJECT_REPLACEMENT]) {
            push_glyph(Glyph::default());
        } else {
            let disable_ligatures = run.options.disable_ligatures || run.has_glyph_boundary;
            let options = ShapingOptions { disable_ligatures, ..run.options };
            shape_text(document.fonts.face(run.font), text, options, &mut push_glyph);
        }
        if run.options.is_right_to_left {
            self.clusters[first_cluster..].reverse();
        }
        let mut end = run.range.end;
        for cluster in self.clusters[first_cluster..].iter_mut().rev() {
            cluster.range.end = replace(&mut end, cluster.range.start).max(cluster.range.start);
            let style = &self.spans[cluster.span_index].style.text;
            if cluster.advance != 0.0 {
                let spacing = compute_spacing(&self.text[cluster.range.clone()], style);
                cluster.advance = cluster.advance * style.size + spacing;
            }
        }
    }

    /// Returns the glyphs of `cluster`, with offsets from its left end.
    pub fn get_glyphs(&self, cluster: &Cluster) -> &[Glyph] {
        &self.glyphs[cluster.glyph_range.clone()]
    }

    pub fn get_text(&self, cluster: &Cluster) -> &str {
        &self.text[cluster.range.clone()]
    }

    pub fn get_style(&self, cluster: &Cluster) -> &ComputedStyle<'a> {
        &self.spans[cluster.span_index].style
    }
}

/// Returns the letter and word spacing after `cluster`. Joined Arabic letters are not spaced.
fn compute_spacing(cluster: &str, style: &TextStyle) -> f64 {
    let letter_spacing = style.letter_spacing.resolve(style.size);
    match cluster.chars().next() {
        Some(' ' | '\u{a0}') => letter_spacing + style.word_spacing.resolve(style.size),
        Some('\u{600}'..='\u{8ff}') => 0.0,
        _ => letter_spacing,
    }
}

/// Selects the font of `span`, or a later one of its families if only that has `character`.
fn select_character_font(span: &Span, character: char, document: &Document) -> FontChoice {
    let is_bundled_ascii = character.is_ascii() && matches!(span.font, FontChoice::Bundled(_));
    if is_bundled_ascii || document.fonts.face(span.font).has_glyph(character) {
        return span.font;
    }
    let search_steps = span.style.text.families.len() * (1 + document.fonts.embedded.len());
    let search = || document.fonts.select_font_with_glyph(&span.style.text, character);
    document.budget.consume(search_steps).then(search).flatten().unwrap_or(span.font)
}
