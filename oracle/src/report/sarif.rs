//! Formats a report as SARIF 2.1.0, for code scanning.

use std::collections::HashMap;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::rule_descriptions::{RuleDescription, describe_rule};
use super::{FileReport, Report};
use crate::Violation;

const SCHEMA_URI: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const URI_ESCAPED_CHARS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');
/// The longest rule description that GitHub code scanning accepts.
const MAX_DESCRIPTION_CHARS: usize = 1000;
/// The length of the hash in a fingerprint.
const FINGERPRINT_BYTES: usize = 8;

impl Report {
    /// Formats one SARIF run with a result for each violation. Unreadable files and skipped rules
    /// are notifications of its invocation.
    #[must_use]
    pub fn to_sarif(&self) -> String {
        let violations = self.files.iter().flat_map(|file| &file.result.violations);
        let rules = violations.unique_by(|violation| violation.rule);
        let rules = rules.sorted_by_key(|violation| violation.rule).map(build_rule_descriptor);
        let failures = self.files.iter().filter_map(|file| {
            let (text, location) = (
                build_message(file.error.as_ref()?),
                build_location(file, file.parse_error_line()),
            );
            Some(json!({"level": "error", "message": text, "locations": [location]}))
        });
        let notes = self.collect_coverage_notes().into_iter();
        let notes = notes.map(|text| json!({"level": "note", "message": build_message(&text)}));
        let run = json!({
            "tool": {"driver": {
                "name": "railcheck",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect_vec(),
            }},
            "invocations": [{
                "executionSuccessful": self.files.iter().all(|file| file.error.is_none()),
                "toolExecutionNotifications": failures.chain(notes).collect_vec(),
            }],
            "results": self.files.iter().flat_map(iter_results).collect_vec(),
        });
        railcheck_import::json::format_json(
            &json!({"$schema": SCHEMA_URI, "version": "2.1.0", "runs": [run]}),
        )
    }
}

/// Builds the descriptor of the rule of `violation`, with every field that code scanning requires.
fn build_rule_descriptor(violation: &Violation) -> Value {
    let RuleDescription { summary, explanation, severity } = describe_rule(violation);
    json!({
        "id": violation.rule,
        "name": violation.rule,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": explanation.chars().take(MAX_DESCRIPTION_CHARS).join("")},
        "help": {"text": format!("{summary} {explanation}")},
        "defaultConfiguration": {"level": severity},
    })
}

/// Yields the results of `file`. Code scanning identifies an alert by its fingerprint, which it
/// would otherwise derive from the line, and all violations of an SVG are at line 1.
fn iter_results(file: &FileReport) -> impl Iterator<Item = Value> {
    let mut count_by_hash = HashMap::new();
    file.result.violations.iter().map(move |violation| {
        let key = format!("{}\0{}", violation.rule, violation.elements.iter().sorted().join("\0"));
        let digest = Sha256::digest(key);
        let hash = format!("{:02x}", digest.iter().take(FINGERPRINT_BYTES).format(""));
        let number = count_by_hash.entry(hash.clone()).and_modify(|count| *count += 1).or_insert(1);
        build_result(file, violation, &format!("{hash}:{number}"))
    })
}

fn build_result(file: &FileReport, violation: &Violation, fingerprint: &str) -> Value {
    json!({
        "ruleId": violation.rule,
        "level": violation.severity,
        "message": build_message(&violation.format_message_with_position()),
        "locations": [build_location(file, violation.source_line)],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {
            "layer": violation.layer,
            "elements": violation.elements,
            "bbox": railcheck_import::json::JsonRect::from_rect(violation.bbox),
        },
    })
}

/// GitHub code scanning requires a region, so `line` defaults to 1.
fn build_location(file: &FileReport, line: Option<usize>) -> Value {
    let (path, line) = (file.get_repository_path(), line.unwrap_or(1).max(1));
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(path, URI_ESCAPED_CHARS));
    let region = json!({"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1});
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
}

/// Escapes `text` for a SARIF message, in which `[text](target)` is a link and `{0}` a placeholder.
fn build_message(text: &str) -> Value {
    let text = if text.contains("](") {
        text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
    } else {
        text.to_owned()
    };
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}
