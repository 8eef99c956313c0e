//! Extracts a Mermaid block that is embedded in an HTML or Markdown document.

use super::cursor::LINE_BREAKS;
use super::diagnostics::DiagnosticSink;

/// Returns the first Mermaid block of `source`, or all of `source` if it is not such a document.
pub(super) fn extract_mermaid<'a>(source: &'a str, sink: &mut DiagnosticSink<'a>) -> &'a str {
    extract_from_html(source).or_else(|| extract_from_markdown(source, sink)).unwrap_or(source)
}

/// HTML is the default output format of `nextflow -with-dag`.
fn extract_from_html(source: &str) -> Option<&str> {
    let (_, tag) = source.trim_start().strip_prefix('<')?.split_once("<pre class=\"mermaid\"")?;
    Some(tag.split_once('>')?.1.split_once("</pre>")?.0)
}

/// Returns the info string of `line` if it is a code fence.
fn parse_fence(line: &str) -> Option<&str> {
    let line = line.trim();
    let is_fence = line.starts_with("```") || line.starts_with("~~~");
    is_fence.then(|| line.trim_start_matches(['`', '~']).trim_matches([' ', '{', '}']))
}

/// Accepts a `mermaid` fence anywhere, and a fence of any language on the first non-blank line.
fn extract_from_markdown<'a>(source: &'a str, sink: &mut DiagnosticSink<'a>) -> Option<&'a str> {
    let mut lines = source.split(LINE_BREAKS).filter(|line| !line.trim().is_empty());
    let mut first_skipped = None;
    let opening_fence = lines.find(|line| {
        let is_opening = parse_fence(line).is_some_and(|language| {
            language.eq_ignore_ascii_case("mermaid") || first_skipped.is_none()
        });
        if !is_opening {
            first_skipped.get_or_insert(*line);
        }
        is_opening
    })?;
    let closing_fence = lines.find(|line| parse_fence(line) == Some(""));
    if let Some(line) = lines.find(|line| parse_fence(line).is_some()).or(first_skipped) {
        let message = "only the first `mermaid` block is drawn";
        sink.add_warning(line, message, "the text outside that block is ignored");
    }
    let base_offset = sink.locate_slice(source).start;
    let end =
        closing_fence.map_or(source.len(), |line| sink.locate_slice(line).start - base_offset);
    Some(&source[sink.locate_slice(opening_fence).end - base_offset..end])
}
