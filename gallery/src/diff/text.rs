//! A line diff of two SVGs that render identically.

use serde::Serialize;
use similar::{Algorithm, ChangeTag, DiffOp, capture_diff_slices, group_diff_ops};

use crate::text_format::truncate_line;

/// The maximum number of lines of each file that are compared, starting at the first difference.
/// This bounds the work deterministically, which a timeout would not.
const WINDOW_LINES: usize = 2000;

/// The maximum number of output lines, in total and for one diff operation.
const MAX_OUTPUT_LINES: usize = 200;
const MAX_LINES_PER_OPERATION: usize = 50;

/// The number of unchanged lines before and after a hunk.
const CONTEXT_LINES: usize = 2;

/// Lines longer than this are split at delimiters, so that differences in a minified file are
/// localised.
const MAX_LINE_LENGTH: usize = 240;

#[derive(Debug, Serialize)]
pub(crate) struct DiffLine {
    tag: &'static str,
    text: String,
}

fn split_lines(text: &str) -> Vec<&str> {
    fn split_long_fragments<'a>(fragments: Vec<&'a str>, delimiters: &[char]) -> Vec<&'a str> {
        let split_fragment = |fragment: &'a str| {
            fragment.split_inclusive(move |c| {
                fragment.len() > MAX_LINE_LENGTH && delimiters.contains(&c)
            })
        };
        fragments.into_iter().flat_map(split_fragment).collect()
    }
    [&['>'][..], &['}', ';'], &[',', ' ']]
        .into_iter()
        .fold(text.split_inclusive('\n').collect(), split_long_fragments)
}

pub(super) fn diff_lines(base: &str, head: &str) -> Vec<DiffLine> {
    let (base, head) = (split_lines(base), split_lines(head));
    let start =
        base.iter().zip(&head).take_while(|(a, b)| a == b).count().saturating_sub(CONTEXT_LINES);
    let is_truncated = base.len().max(head.len()) > start + WINDOW_LINES;
    let [base, head] =
        [&base, &head].map(|lines| &lines[start..lines.len().min(start + WINDOW_LINES)]);
    let mut operations = capture_diff_slices(Algorithm::Myers, base, head);
    if is_truncated && operations.len() > 2 {
        // A trailing insertion or deletion is an artefact of truncating both files to the window.
        operations.pop_if(|last| matches!(last, DiffOp::Insert { .. } | DiffOp::Delete { .. }));
    }
    let create_separator = |text: &str| DiffLine { tag: "gap", text: text.to_owned() };
    let mut output = Vec::new();
    for hunk in group_diff_ops(operations, CONTEXT_LINES) {
        let changes = hunk
            .iter()
            .flat_map(|operation| operation.iter_changes(base, head).take(MAX_LINES_PER_OPERATION));
        output.extend(
            changes
                .map(|change| format_line(change.tag(), change.value()))
                .chain([create_separator("⋯")]),
        );
    }
    output.pop();
    if is_truncated || output.len() > MAX_OUTPUT_LINES {
        output.truncate(MAX_OUTPUT_LINES);
        output.push(create_separator("⋯ the rest is not shown"));
    }
    output
}

fn format_line(change: ChangeTag, text: &str) -> DiffLine {
    let tag = match change {
        ChangeTag::Equal => "equal",
        ChangeTag::Delete => "delete",
        ChangeTag::Insert => "insert",
    };
    let text =
        text.trim_end_matches('\n').replace('\r', "␍").replace('\u{feff}', "<byte-order mark>");
    DiffLine { tag, text: format!("{change} {}", truncate_line(&text, MAX_LINE_LENGTH)) }
}
