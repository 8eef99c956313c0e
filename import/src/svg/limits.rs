//! Size, nesting and work limits. `docs/limits.md` lists them.

use railcheck_diagram::budget::WorkBudget;

use crate::svg::element::Element;
use crate::svg::error::SvgError;

/// The size limit of an SVG, in bytes.
pub const MAX_SVG_BYTES: usize = 128 << 20;

pub(crate) const MAX_XML_NODES: u32 = 5_000_000;

pub(crate) const MAX_ATTRIBUTES: u32 = 256;

pub(crate) const MAX_DEPTH: usize = 256;

/// The limit on the size that entity references could expand to, in bytes.
const MAX_ENTITY_EXPANSION_BYTES: usize = 256 << 20;

/// The work budget of one file, in steps of about one byte of markup each. `<use>`, markers,
/// selectors and variables can make the work exponential in the file size.
pub(crate) const MAX_WORK_STEPS: usize = 300_000_000;

/// The work to visit one element or to emit one display item or word, in steps.
pub(crate) const ELEMENT_STEPS: usize = 100;
/// The most entities that `roxmltree` expands for one reference, itself included.
const MAX_ENTITY_REFERENCES: usize = 256;

/// Whether the size and work limits apply. They apply only to untrusted input.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Trust {
    Untrusted,
    Trusted,
}

pub(crate) fn check_byte_count(byte_count: usize) -> Result<(), SvgError> {
    if byte_count > MAX_SVG_BYTES {
        return Err(SvgError::for_file(format!(
            "larger than the limit of {} MiB",
            MAX_SVG_BYTES >> 20
        )));
    }
    Ok(())
}

pub(crate) fn check_size(svg: &str) -> Result<(), SvgError> {
    check_byte_count(svg.len())?;
    if !svg.contains("<!ENTITY") {
        return Ok(());
    }
    // An upper bound: every reference expands to the values of all entities.
    let values = svg.split("<!ENTITY").skip(1).map(|declaration| {
        let quoted = declaration.trim_start_matches(|c| c != '"' && c != '\'');
        let value = quoted.chars().next().and_then(|quote| quoted[1..].split_once(quote));
        value.map_or(svg, |(value, _)| value)
    });
    let expansion_factor =
        if values.clone().any(|value| value.contains('&')) { MAX_ENTITY_REFERENCES } else { 1 };
    let total_bytes =
        values.fold(0_usize, |total_bytes, value| total_bytes.saturating_add(value.len() + 1));
    if total_bytes.saturating_mul(expansion_factor).saturating_mul(svg.matches('&').count())
        > MAX_ENTITY_EXPANSION_BYTES
    {
        let limit = MAX_ENTITY_EXPANSION_BYTES >> 20;
        return Err(SvgError::for_file(format!(
            "its entities could expand beyond the limit of {limit} MiB"
        )));
    }
    Ok(())
}

pub(crate) fn check_depth(root: Element) -> Result<(), SvgError> {
    let mut ancestors = Vec::new();
    for element in root.descendants().filter(Element::is_element) {
        while ancestors.pop_if(|last| Some(*last) != element.parent()).is_some() {}
        ancestors.push(element);
        if ancestors.len() > MAX_DEPTH {
            return Err(build_depth_error(element));
        }
    }
    Ok(())
}

pub(crate) fn build_depth_error(element: Element) -> SvgError {
    SvgError::at_element(
        element,
        format!("the nesting depth of elements or references exceeds the limit of {MAX_DEPTH}"),
    )
}

/// Consumes `steps` of `budget`, and returns an error at `element` if that exhausts it.
pub(crate) fn charge_budget(
    budget: &WorkBudget,
    element: Element,
    steps: usize,
) -> Result<(), SvgError> {
    let message = "the SVG is too complex: its shapes, references and styles exceed the work limit";
    if budget.consume(steps) { Ok(()) } else { Err(SvgError::at_element(element, message)) }
}
