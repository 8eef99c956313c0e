//! Decodes the markup and entities of a label into plain text.

use itertools::Itertools;

use super::ast::Dialect;
use super::cursor::LINE_BREAKS;
use super::diagnostics::ParseError;
use crate::map::value;

/// The length of the longest Font Awesome style prefix, such as `fab`, in bytes.
const MAX_ICON_PREFIX_LENGTH: usize = 3;
/// Inline HTML tags, which are stripped from a flowchart's label. Unknown tags are kept as text.
const INLINE_TAGS: &[&str] = &[
    "a", "b", "big", "center", "code", "em", "font", "i", "small", "span", "strong", "sub", "sup",
    "u", "s", "mark", "td", "th", "tbody", "thead",
];
/// Block-level HTML tags, which are replaced by a line break.
const BLOCK_TAGS: &[&str] =
    &["div", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "img", "li", "ol", "p", "table", "tr", "ul"];

/// Returns the plain text of `raw_label`, with `\n` at line breaks.
pub(crate) fn decode_label(raw_label: &str, dialect: Dialect) -> Result<String, ParseError<'_>> {
    let length_error = |hint| ParseError::new(raw_label, "the label is too long", hint);
    let normalised = value::normalise_text(raw_label).map_err(length_error)?;
    if !raw_label.contains(['\\', '<', '&', '#', '`', ':', '\n', '\r']) {
        return Ok(normalised.trim().into());
    }
    let markdown = raw_label.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    let without_emphasis = markdown.map(strip_emphasis);
    let text = strip_tags(without_emphasis.as_deref().unwrap_or(raw_label), dialect)
        .replace("\\n", "\n")
        .replace("\\\"", "\"");
    let lines = text.split(LINE_BREAKS).map(|line| {
        let mut words = line.split_ascii_whitespace().filter(|word| !is_icon_reference(word));
        value::normalise_text(decode_entities(&words.join(" ")).trim()).map_err(length_error)
    });
    lines.process_results(|lines| lines.filter(|line| !line.is_empty()).join("\n"))
}

/// Like [`decode_label`], for a section title, which is a single line.
pub(crate) fn decode_title(raw_title: &str, dialect: Dialect) -> Result<String, ParseError<'_>> {
    Ok(decode_label(raw_title, dialect)?.replace('\n', " "))
}

fn strip_tags(text: &str, dialect: Dialect) -> String {
    let has_closing_tag = text.contains("</");
    let mut fragments = text.split('<');
    let mut plain_text = fragments.next().unwrap_or_default().to_owned();
    for fragment in fragments {
        let (tag, suffix) = fragment.split_once('>').unwrap_or_default();
        let name = tag.trim_start_matches('/').split([' ', '/']).next().unwrap_or_default();
        let name = name.to_ascii_lowercase();
        // An unclosed tag that directly follows a word, as in `Vec<u>`, is text.
        let is_markup = dialect == Dialect::Mermaid
            && (has_closing_tag || name == "hr" || !plain_text.ends_with(char::is_alphanumeric));
        if name == "br" || is_markup && BLOCK_TAGS.contains(&name.as_str()) {
            plain_text.extend(["\n", suffix]);
        } else if is_markup && INLINE_TAGS.contains(&name.as_str()) {
            plain_text.push_str(suffix);
        } else {
            plain_text.extend(["<", fragment]);
        }
    }
    plain_text
}

/// Whether `word` is a Font Awesome icon reference, such as `fa:fa-car`.
fn is_icon_reference(word: &str) -> bool {
    word.split_once(":fa-").is_some_and(|(family, _)| {
        family.starts_with("fa") && family.len() <= MAX_ICON_PREFIX_LENGTH
    })
}

/// Removes matching pairs of Markdown delimiter runs (`*` or `_`) at word boundaries.
fn strip_emphasis(text: &str) -> String {
    let chars = text.chars().collect_vec();
    let runs = chars.chunk_by(|a, b| a == b && matches!(a, '*' | '_')).collect_vec();
    let (mut output_runs, mut opener_stack) = (runs.clone(), Vec::<usize>::new());
    for index in runs.iter().positions(|run| matches!(run[0], '*' | '_')) {
        let [previous, next] = [index.wrapping_sub(1), index + 1]
            .map(|index| runs.get(index).map_or(' ', |run| run[0]));
        let opener = opener_stack.iter().rposition(|&start| runs[start] == runs[index]);
        if let Some(opener) =
            opener.filter(|_| !previous.is_whitespace() && !next.is_alphanumeric())
        {
            (output_runs[opener_stack[opener]], output_runs[index]) = (&[], &[]);
            opener_stack.truncate(opener);
        } else if !previous.is_alphanumeric() && !next.is_whitespace() {
            opener_stack.push(index);
        }
    }
    output_runs.into_iter().flatten().collect()
}

/// Decodes HTML entities, including Mermaid's syntax for them: `#quot;` and `#35;`.
fn decode_entities(text: &str) -> String {
    let decode_fragment = |fragment: &str| {
        let mermaid_entity = fragment.strip_suffix(';').and_then(|rest| rest.rsplit_once('#'));
        if let Some((before, name)) = mermaid_entity.filter(|(before, _)| !before.ends_with('&')) {
            let is_numeric = name.starts_with(|c: char| c.is_ascii_digit());
            let entity = format!("&{}{name};", if is_numeric { "#" } else { "" });
            let decoded = html_escape::decode_html_entities(&entity);
            if decoded != entity {
                return [before, &decoded].concat();
            }
        }
        html_escape::decode_html_entities(fragment).into_owned()
    };
    text.split_inclusive(';').map(decode_fragment).collect()
}
