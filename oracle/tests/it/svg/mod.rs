//! The render rules on SVGs.

mod dialects;
mod fuzz;
mod hand_written;
mod injection;

mod metro;
mod unknown_dialect;
mod visibility;

use itertools::Itertools;
use railcheck_oracle::validate_render;

const METRO: &str = include_str!("../../diagrams/metro.svg");
const GRAPHVIZ: &str = include_str!("../../diagrams/graphviz.svg");
const MERMAID_11: &str = include_str!("../../diagrams/mermaid-11.svg");
const MERMAID_13: &str = include_str!("../../diagrams/mermaid-13.svg");
const D2: &str = include_str!("../../diagrams/d2.svg");
const PLANTUML: &str = include_str!("../../diagrams/plantuml.svg");
const PLANTUML_2020: &str = include_str!("../../diagrams/plantuml-2020.svg");

/// Wraps `body` in an SVG of 200 by 100 units with 10-unit Arial text.
fn wrap_in_svg(body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100" font-family="Arial" font-size="10">{body}</svg>"#
    )
}

/// Returns the rule id and elements of each violation.
fn list_violations(svg: &str) -> String {
    let violations = validate_render(svg, None).unwrap();
    violations
        .iter()
        .map(|violation| format!("{} {}", violation.rule, violation.elements.join(" ")))
        .join("; ")
}

fn list_messages(svg: &str) -> String {
    validate_render(svg, None).unwrap().iter().map(|violation| &violation.message).join("; ")
}

/// Replaces `old` with `new` in `svg`, and asserts that `old` occurs.
fn replace_required(svg: &str, old: &str, new: &str) -> String {
    assert!(svg.contains(old), "`{old}` is not in the SVG");
    svg.replace(old, new)
}
