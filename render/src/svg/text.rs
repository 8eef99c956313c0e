//! Text, as `text` elements or glyph outlines, and font embedding.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::izip;
use kurbo::Affine;
use railcheck_diagram::text::{Font, is_drawable, outline_text};
use railcheck_diagram::xml::{XmlWriter, format_number};
use railcheck_layout::geometry::{PlacedText, TextAnchor};

use super::writer::SvgWriter;

pub(super) const FONT_STACK: &str = "'Helvetica Neue', Helvetica, Arial, sans-serif";
/// The font licence reserves the original family name for unmodified copies.
pub(super) const EMBEDDED_FONT_FAMILY: &str = "'Railcheck Sans'";
const FONT_FACES: [Font; 2] = [Font::SANS, Font::SANS_BOLD];

impl SvgWriter<'_> {
    /// Writes `text` unless it is blank. `owner_attribute` is the name and value of the `data-*`
    /// attribute that identifies the labelled element.
    pub(super) fn write_text(
        &mut self,
        text: &PlacedText,
        fill: &str,
        classes: &[&str],
        owner_attribute: Option<(&str, &str)>,
    ) {
        if text.lines.iter().all(|line| line.trim().is_empty()) {
            return;
        }
        // Text with a glyph missing from the bundled fonts is left to the viewer's fonts.
        let use_outlines = self.options.text_to_paths
            && text.lines.iter().all(|line| line.chars().all(is_drawable));
        if use_outlines {
            self.xml
                .start_element("g")
                .attr("fill", fill)
                .attr("aria-label", &text.lines.join(" "));
        } else {
            self.start_text_element(text, fill);
        }
        let element = self.xml.class(classes);
        if let Some((name, value)) = owner_attribute {
            element.attr(name, value);
        }
        match &text.lines[..] {
            _ if use_outlines => write_glyph_outlines(element, text),
            [line] => element.end_with_text(line),
            _ => write_tspans(element, text),
        }
    }

    fn start_text_element(&mut self, text: &PlacedText, fill: &str) {
        if self.options.embed_font {
            let characters = text.lines.iter().flat_map(|line| line.chars());
            self.used_characters[usize::from(text.bold)].extend(characters);
        }
        let text_anchor = match text.text_anchor {
            TextAnchor::Start => None,
            TextAnchor::Middle => Some("middle"),
            TextAnchor::End => Some("end"),
        };
        let element = self
            .xml
            .start_element("text")
            .number_attr("x", text.anchor.x)
            .number_attr("y", text.anchor.y);
        element
            .number_attr("font-size", text.size)
            .attr_if("font-weight", text.bold.then_some("bold"));
        element.attr("fill", fill).attr_if("text-anchor", text_anchor);
        // `auto` is the default, but nf-metro's checker assumes another value for multi-line text.
        element.attr_if("dominant-baseline", (text.lines.len() > 1).then_some("auto"));
        element.attr_if("font-family", self.options.text_to_paths.then_some(FONT_STACK));
        if text.angle != 0.0 {
            let arguments = [text.angle, text.anchor.x, text.anchor.y].map(format_number).join(",");
            element.attr("transform", &format!("rotate({arguments})"));
        }
    }

    /// Embeds a subset of each used face. The viewer's fonts supply the glyphs that it lacks.
    pub(super) fn write_font_faces(&mut self) {
        let faces = izip!(["normal", "bold"], FONT_FACES, &self.used_characters);
        for (weight, font, characters) in faces.filter(|(.., characters)| !characters.is_empty()) {
            self.xml.start_element("style").end_with_text(&format!(
                "@font-face{{font-family:{EMBEDDED_FONT_FAMILY};font-weight:{weight};\
                 src:url(data:font/ttf;base64,{})}}",
                BASE64_STANDARD.encode(subset_font(font, characters))
            ));
        }
    }
}

/// Returns an OpenType file with the space and those of `characters` that `font` contains.
fn subset_font(font: Font, characters: &BTreeSet<char>) -> Vec<u8> {
    let font = font_subset::Font::opentype(font.data()).expect("the bundled fonts are valid");
    let supported = characters.iter().copied().filter(|&character| font.contains_char(character));
    let supported = supported.chain([' ']).collect();
    font.subset(&supported).expect("every bundled glyph can be subset").to_opentype()
}

/// Completes a started `text` element with one `tspan` for each non-blank line.
fn write_tspans(element: &mut XmlWriter, text: &PlacedText) {
    element.open();
    // `dy` has no effect on a blank line, so its offset is added to the next line's.
    let mut previous_row = 0;
    for (line, row) in text.lines.iter().zip(0..).filter(|(line, _)| !line.trim().is_empty()) {
        let dy = format_number(f64::from(row - previous_row) * PlacedText::LEADING) + "em";
        element
            .start_element("tspan")
            .number_attr("x", text.anchor.x)
            .attr("dy", &dy)
            .end_with_text(line);
        previous_row = row;
    }
    element.close();
}

/// Completes a started `g` element with one `path` for each line. Each has its own transform,
/// from which the oracle recovers the rotation.
fn write_glyph_outlines(group: &mut XmlWriter, text: &PlacedText) {
    group.open();
    for run in text.iter_text_runs() {
        let glyphs = Affine::scale(run.font_size) * outline_text(&run.text, text.font());
        let origin = run.transform.translation();
        let [x, y, angle] = [origin.x, origin.y, text.angle].map(format_number);
        group.start_path(glyphs, "inherit");
        group.attr("transform", &format!("translate({x},{y}) rotate({angle})"));
        group.attr("aria-label", &run.text).end();
    }
    group.close();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subset_accepts_any_characters_and_scales_with_their_count() {
        for font in FONT_FACES {
            assert!(subset_font(font, &('\0'..='\u{ffff}').collect()).len() > 100_000);
            assert!(subset_font(font, &"Aé比".chars().collect()).len() < 10_000);
        }
    }
}
