//! A streaming XML writer that escapes strings and formats numbers, and the XML escape function.

use kurbo::{PathEl, Point, Rect, RoundedRect};

/// An XML document under construction. `tag` starts an element; `end`, `text` or `open` finishes its start tag.
pub struct XmlWriter {
    output: String,
    class_prefix: String,
    open_elements: Vec<&'static str>,
}

impl XmlWriter {
    /// Creates an empty document. `class_prefix` is prepended to every class name.
    #[must_use]
    pub fn new(class_prefix: String) -> Self {
        Self { output: String::new(), class_prefix, open_elements: Vec::new() }
    }

    /// Returns the markup.
    #[must_use]
    pub fn finish(self) -> String {
        self.output
    }

    /// Starts the element `name`.
    pub fn start_element(&mut self, name: &'static str) -> &mut Self {
        self.open_elements.push(name);
        self.write_raw("<").write_raw(name)
    }

    /// Writes a string attribute.
    pub fn attr(&mut self, name: &str, value: &str) -> &mut Self {
        self.start_attribute(name).write_escaped(value).write_raw("\"")
    }

    /// Writes a string attribute, unless `value` is `None`.
    pub fn attr_if(&mut self, name: &str, value: Option<&str>) -> &mut Self {
        match value {
            Some(value) => self.attr(name, value),
            None => self,
        }
    }

    /// Writes a numeric attribute, rounded to two decimals.
    pub fn number_attr(&mut self, name: &str, value: f64) -> &mut Self {
        push_number(&mut self.start_attribute(name).output, value);
        self.write_raw("\"")
    }

    /// Writes the `class` attribute: each non-empty item of `names`, with the class prefix.
    pub fn class(&mut self, names: &[&str]) -> &mut Self {
        let prefix = std::mem::take(&mut self.class_prefix);
        let mut names = names.iter().filter(|name| !name.is_empty());
        if let Some(first) = names.next() {
            self.start_attribute("class").write_escaped(&prefix).write_escaped(first);
            for name in names {
                self.write_raw(" ").write_escaped(&prefix).write_escaped(name);
            }
            self.write_raw("\"");
        }
        self.class_prefix = prefix;
        self
    }

    /// Writes the `stroke` and `stroke-width` attributes.
    pub fn stroke(&mut self, color: &str, width: f64) -> &mut Self {
        self.attr("stroke", color).number_attr("stroke-width", width)
    }

    /// Writes the `x`, `y`, `width` and `height` attributes of `rect`.
    pub fn bounds(&mut self, rect: Rect) -> &mut Self {
        self.number_attr("x", rect.x0).number_attr("y", rect.y0);
        self.number_attr("width", rect.width()).number_attr("height", rect.height())
    }

    /// Starts a `rect`.
    pub fn start_rect(&mut self, shape: RoundedRect) -> &mut Self {
        self.start_element("rect").bounds(shape.rect());
        if shape.radii().top_left > 0.0 {
            self.number_attr("rx", shape.radii().top_left)
        } else {
            self
        }
    }

    /// Starts a `circle`.
    pub fn start_circle(&mut self, center: Point, radius: f64) -> &mut Self {
        self.start_element("circle")
            .number_attr("cx", center.x)
            .number_attr("cy", center.y)
            .number_attr("r", radius)
    }

    /// Starts a `path` that is filled with `fill`, which may be `none`.
    pub fn start_path(
        &mut self,
        elements: impl IntoIterator<Item = PathEl>,
        fill: &str,
    ) -> &mut Self {
        push_path(&mut self.start_element("path").start_attribute("d").output, elements);
        self.write_raw("\"").attr("fill", fill)
    }

    /// Ends an element that has no content.
    pub fn end(&mut self) {
        self.open_elements.pop();
        self.write_raw("/>\n");
    }

    /// Ends an element whose content is text.
    pub fn end_with_text(&mut self, text: &str) {
        self.write_raw(">").write_escaped(text).close();
    }

    /// Ends the start tag of an element with children, which `close` then ends.
    pub fn open(&mut self) -> &mut Self {
        self.write_raw(">")
    }

    /// Writes the end tag of the innermost open element.
    pub fn close(&mut self) {
        let name = self.open_elements.pop().unwrap_or_default();
        // White space between `tspan`s would be rendered.
        self.write_raw("</").write_raw(name).write_raw(if name == "tspan" { ">" } else { ">\n" });
    }

    /// Appends `markup` without escaping.
    pub fn write_raw(&mut self, markup: &str) -> &mut Self {
        self.output.push_str(markup);
        self
    }

    fn start_attribute(&mut self, name: &str) -> &mut Self {
        self.write_raw(" ").write_raw(name).write_raw("=\"")
    }

    fn write_escaped(&mut self, text: &str) -> &mut Self {
        push_escaped(&mut self.output, text.chars());
        self
    }
}

/// Rounds `value` to the precision of written numbers. Never returns negative zero.
#[must_use]
pub fn round_to_hundredth(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

/// Formats `value` as the writer does.
#[must_use]
pub fn format_number(value: f64) -> String {
    let mut text = String::new();
    push_number(&mut text, value);
    text
}

/// Writes a plain decimal with at most two fraction digits, no trailing zero and no negative zero.
fn push_number(output: &mut String, value: f64) {
    #[expect(
        clippy::cast_possible_truncation,
        reason = "the value is an integer, and the cast saturates"
    )]
    let hundredths = (value * 100.0).round() as i64;
    if hundredths < 0 {
        output.push('-');
    }
    let (integer, fraction) = (hundredths.unsigned_abs() / 100, hundredths.unsigned_abs() % 100);
    let mut digits = itoa::Buffer::new();
    output.push_str(digits.format(integer));
    if fraction > 0 {
        output.push_str(if fraction < 10 { ".0" } else { "." });
        output.push_str(digits.format(if fraction % 10 == 0 { fraction / 10 } else { fraction }));
    }
}

/// Formats `elements` as the value of a `d` attribute.
pub fn format_path(elements: impl IntoIterator<Item = PathEl>) -> String {
    let mut path_data = String::new();
    push_path(&mut path_data, elements);
    path_data
}

/// Writes absolute commands without implicit repetition, the only form that nf-metro's checker parses.
fn push_path(output: &mut String, elements: impl IntoIterator<Item = PathEl>) {
    for (index, element) in elements.into_iter().enumerate() {
        let (command, points): (_, &[Point]) = match element {
            PathEl::MoveTo(end) => ('M', &[end]),
            PathEl::LineTo(end) => ('L', &[end]),
            PathEl::QuadTo(control, end) => ('Q', &[control, end]),
            PathEl::CurveTo(first, second, end) => ('C', &[first, second, end]),
            PathEl::ClosePath => ('Z', &[]),
        };
        if index > 0 {
            output.push(' ');
        }
        output.push(command);
        for (index, value) in points.iter().flat_map(|point| [point.x, point.y]).enumerate() {
            if index > 0 {
                output.push(',');
            }
            push_number(output, value);
        }
    }
}

/// Escapes `text` as a single line of element content or a double-quoted attribute value.
/// Each control character, including a newline, becomes a space.
#[must_use]
pub fn escape(text: &str) -> String {
    let mut output = String::with_capacity(text.len());
    let characters =
        text.chars().map(|character| if character.is_control() { ' ' } else { character });
    push_escaped(&mut output, characters);
    output
}

fn push_escaped(output: &mut String, characters: impl Iterator<Item = char>) {
    for character in characters {
        match character {
            '&' => output.push_str("&amp;"),
            '<' => output.push_str("&lt;"),
            '>' => output.push_str("&gt;"),
            '"' => output.push_str("&quot;"),
            '\n' => output.push_str("&#10;"),
            // XML 1.0 cannot represent most of these characters, and none has a glyph.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => output.push(' '),
            _ => output.push(character),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_at_most_two_decimals_and_no_exponent() {
        let values = [0.0, -0.001, 1.5, 1.05, -12.346, 100.0, 0.999, 4e9];
        let expected = ["0", "0", "1.5", "1.05", "-12.35", "100", "1", "4000000000"];
        assert_eq!(values.map(format_number), expected);
    }

    #[test]
    fn writer_escapes_attributes_and_text() {
        let mut xml = XmlWriter::new("p-".into());
        xml.start_element("a")
            .class(&["x\"", "", "y"])
            .attr("b", "\"/>\n")
            .end_with_text("</a>&\u{1b}");
        let expected = "<a class=\"p-x&quot; p-y\" b=\"&quot;/&gt;&#10;\">&lt;/a&gt;&amp; </a>\n";
        assert_eq!(xml.finish(), expected);
    }

    #[test]
    fn escape_returns_a_single_line() {
        assert_eq!(escape("<a>\n\u{85}&\"\u{ffff}"), "&lt;a&gt;  &amp;&quot; ");
    }
}
