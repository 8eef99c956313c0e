//! Resolves a cluster's flow direction from its directives, its side hints and a default.

use itertools::Itertools;
use railcheck_diagram::{FlowDirection, Side};

use crate::Diagnostic;
use crate::map::{Map, Section, SideHint, Spanned};
use crate::phases::decision::Reason;

#[derive(Clone, Copy)]
pub struct FlowChoice {
    pub flow: FlowDirection,
    pub reason: Reason,
}

/// Returns the keyword of `flow` in a `direction` directive.
pub fn get_direction_keyword(flow: FlowDirection) -> &'static str {
    match flow {
        FlowDirection::Right => "LR",
        FlowDirection::Left => "RL",
        FlowDirection::Down => "TB",
        FlowDirection::Up => "BT",
    }
}

/// Returns the side of `hints` if there is at least one and all are equal.
pub fn find_common_side(hints: &[Spanned<SideHint>]) -> Option<Side> {
    hints.iter().map(|hint| hint.value.side).all_equal_value().ok()
}

/// Returns the `direction` of `section` or of its nearest ancestor that has one. If all entries and
/// no exit are on its end side, it is reversed: the lines would otherwise pass every station twice.
pub fn resolve_explicit_flow(
    map: &Map,
    section: &Section,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<FlowChoice> {
    let find_inherited = || map.ancestors(section.parent).find_map(|parent| map[parent].direction);
    let direction = section.direction.or_else(find_inherited)?;
    let end_side = direction.value.end_side();
    if find_common_side(&section.entries) != Some(end_side)
        || section.exits.iter().any(|exit| exit.value.side == end_side)
    {
        let reason =
            if section.direction.is_some() { Reason::Directive } else { Reason::ParentDirection };
        return Some(FlowChoice { flow: direction.value, reason });
    }
    let reversed = FlowDirection::from_end_side(end_side.opposite());
    let message = format!(
        "section `{}`: `entry: {}` conflicts with `direction: {}`; using `{}`",
        section.id,
        end_side.name(),
        get_direction_keyword(direction.value),
        get_direction_keyword(reversed),
    );
    diagnostics.push(
        Diagnostic::warning(direction.span, message)
            .with_related(section.entries[0].span, format!("the entry on the {}", end_side.name())),
    );
    Some(FlowChoice { flow: reversed, reason: Reason::ReversedForEntry })
}

/// Returns the direction on the axis of `default` that the side hints of `section` imply, if any.
pub fn infer_flow_from_hints(
    section: Option<&Section>,
    default: FlowDirection,
) -> Option<FlowDirection> {
    let is_on_axis = |side: &Side| side.axis() == default.axis();
    let from_entries = find_common_side(&section?.entries).filter(is_on_axis).map(Side::opposite);
    from_entries
        .or(find_common_side(&section?.exits).filter(is_on_axis))
        .map(FlowDirection::from_end_side)
}

/// Returns `explicit`, or else `default` unless the side hints of `section` reverse it.
pub fn choose_flow(
    explicit: Option<FlowChoice>,
    section: Option<&Section>,
    default: FlowChoice,
) -> FlowChoice {
    let hinted = infer_flow_from_hints(section, default.flow).filter(|&flow| flow != default.flow);
    explicit
        .or(hinted.map(|flow| FlowChoice { flow, reason: Reason::SideHints }))
        .unwrap_or(default)
}
