//! Removes volatile text, such as timestamps, before two images are compared.

use fancy_regex::Regex;
use railcheck_oracle::diagram::xml::escape;

use crate::diff::xml::{is_text_container, parse_xml};

/// Returns `text` without the matches of `patterns`. A pattern that exceeds its backtracking limit
/// removes nothing further.
pub(in crate::diff) fn remove_matches(text: &str, patterns: &[Regex]) -> String {
    patterns.iter().fold(text.to_owned(), |text, pattern| {
        let (bytes, mut remainder, mut copied_length) = (text.as_bytes(), Vec::new(), 0);
        for found in pattern.find_iter(bytes).map_while(Result::ok) {
            remainder.extend_from_slice(&bytes[copied_length..found.start()]);
            copied_length = found.end();
        }
        remainder.extend_from_slice(&bytes[copied_length..]);
        String::from_utf8_lossy(&remainder).into_owned()
    })
}

/// Returns `svg` without the drawn text that matches `patterns`, or `None` if nothing matches.
pub(super) fn remove_ignored_text(svg: &str, patterns: &[Regex]) -> Option<String> {
    if patterns.is_empty() {
        return None;
    }
    let document = parse_xml(svg)?;
    let (mut output, mut copied_length) = (String::new(), 0);
    for node in document.descendants().filter(roxmltree::Node::is_text) {
        let (text, parent) = (node.text()?, node.parent()?);
        let remainder = remove_matches(text, patterns);
        if remainder == text || !node.ancestors().any(is_text_container) {
            continue;
        }
        // The node's own range omits adjacent CDATA sections.
        let end = match node.next_sibling() {
            Some(sibling) => sibling.range().start,
            None => svg.get(..parent.range().end)?.rfind("</")?,
        };
        output.extend([svg.get(copied_length..node.range().start)?, &escape(&remainder)]);
        copied_length = end;
    }
    (copied_length > 0).then(|| output + &svg[copied_length..])
}
