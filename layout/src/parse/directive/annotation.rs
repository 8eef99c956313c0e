//! Parses the `text` directive.

use itertools::Itertools;
use kurbo::Point;

use super::fields::Directive;
use crate::limits;
use crate::map::setters::ALIGNMENTS;
use crate::map::value::{normalise_text, parse_authored_color, parse_keyword, parse_number};
use crate::map::{Annotation, Map};
use crate::parse::diagnostics::{DiagnosticSink, ParseError};

/// The maximum of the `size` option, in px.
const MAX_FONT_SIZE_PX: f64 = 500.0;

pub(super) fn add_annotation<'a>(
    directive: &Directive<'a>,
    map: &mut Map,
    sink: &mut DiagnosticSink<'a>,
) -> Result<(), ParseError<'a>> {
    let syntax_error = || directive.build_syntax_error();
    // The text may itself contain `|`.
    let (id, geometry, text) =
        directive.value.splitn(3, '|').map(str::trim).collect_tuple().ok_or_else(syntax_error)?;
    if map.annotations.len() == limits::MAX_REPEAT_COUNT {
        return Err(ParseError::limit_exceeded(id, limits::MAX_REPEAT_COUNT, "`text` directives"));
    }
    let text = directive.parse_field(text, normalise_text)?.replace("\\n", "\n");
    let (numbers, options) =
        geometry.split_at(geometry.find(char::is_alphabetic).unwrap_or(geometry.len()));
    let max_length = f64::from(limits::MAX_CANVAS_SIZE);
    let parse_length = |field: &'a str| {
        directive.parse_field(field.trim(), |text| parse_number(text, -max_length..=max_length))
    };
    let numbers: Vec<f64> = numbers.split(',').map(parse_length).try_collect()?;
    let (position, width) = match numbers[..] {
        _ if text.trim().is_empty() => return Err(syntax_error()),
        [x, y] => (Point::new(x, y), None),
        [x, y, width] if width > 0.0 => (Point::new(x, y), Some(width)),
        _ => return Err(syntax_error()),
    };
    let mut annotation = Annotation { text, position, width, ..Annotation::default() };
    for option in options.split_whitespace() {
        if option == "italic" {
            sink.add_warning(option, "italic text is not supported", "it is drawn upright");
        } else {
            directive.parse_field(option, |option| set_option(&mut annotation, option))?;
        }
    }
    map.annotations.push(annotation);
    Ok(())
}

fn set_option(annotation: &mut Annotation, option: &str) -> Result<(), String> {
    match option.split_once('=').unwrap_or((option, "")) {
        ("bold", "") => annotation.bold = true,
        ("size", size) => annotation.font_size = Some(parse_number(size, 1.0..=MAX_FONT_SIZE_PX)?),
        ("align", alignment) => annotation.alignment = parse_keyword(alignment, &ALIGNMENTS[..3])?,
        ("color", color) => annotation.color = Some(parse_authored_color(color)?),
        _ => return Err("expected `bold`, `size=N`, `align=SIDE` or `color=COLOUR`".into()),
    }
    Ok(())
}
