use railcheck_diagram::geometry::{build_square, compute_max_protrusion};
use railcheck_diagram::{
    ElementRef, GroupId, NodeId, Role, SourceDefect, SourceDefectKind, Vertex,
};

use crate::analysis::{EdgePaths, identify_item};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "bad-coordinate",
    layers: &[Layer::Guard, Layer::Render],
    severity: Severity::Error,
    needs: &[],
    summary: "A node, group or port has a coordinate that is not finite or is far out of range.",
    doc: "NaN or infinity is an error: the element is not drawn, and no other rule can measure it. \
          A coordinate beyond 10,000 px, plus 500 px for each node and edge, is a warning: it is \
          usually an uninitialised value. In an SVG, `NaN`, `Infinity` or `undefined` in the \
          geometry of any visible element is an error.",
    check,
    example: Example {
        draw: |builder, x| {
            builder.canvas((0.0, 0.0, 160.0, 60.0)).station("a", (30.0, 30.0));
            builder.node("b", (100.0, 25.0, x, 35.0))
        },
        defects: &[11_001.0, f64::NAN, f64::INFINITY],
        near_misses: &[11_000.0],
    },
};

/// The half side of the box that marks where an edge expects a node, in px.
const SITE_RADIUS_PX: f64 = 10.0;
/// Bounds the time to locate each element, in a large layout whose nodes are all NaN.
const MAX_SEARCHED_END_COUNT: usize = 4096;

fn check(context: &Context, findings: &mut Findings) {
    for SourceDefect { kind, bounds } in &context.diagram.source_defects {
        if let SourceDefectKind::NonFiniteGeometry { element, attribute } = kind {
            let message = format!(
                "the attribute `{attribute}` of `{element}` has a coordinate that is not a finite number"
            );
            findings.push(Finding::new(*bounds, message).on(element));
        }
    }
    check_elements(context, findings);
    check_parts(context, findings);
}

/// Returns the end of an edge of `element`, or `bounds` if there is none.
fn locate_element(context: &Context, element: &Element, bounds: Rect) -> Rect {
    let paths = context.shared(EdgePaths::new);
    let mut ends = paths.iter().flat_map(|path| &path.ends).take(MAX_SEARCHED_END_COUNT);
    let end = ends.find(|end| end.vertex.is_some_and(|vertex| Element::from(vertex) == *element));
    end.map_or(bounds, |end| build_square(end.tip, SITE_RADIUS_PX))
}

/// Reports the ports and marks that are not finite, unless their owner is reported.
fn check_parts(context: &Context, findings: &mut Findings) {
    let model = context.model;
    let ports = model.node_ports.iter().filter(|port| !port.bounds.is_finite());
    let ports = ports.map(|port| (Some(port.owner.into()), Element::from(port.owner)));
    let marks = context
        .scene
        .items
        .iter()
        .filter(|item| item.role == Role::Decoration && item.bounds().is_nan());
    let marks = marks.map(|item| (item.owner, identify_item(item)));
    findings.extend(ports.chain(marks).filter_map(|(owner, element)| {
        let vertices = match owner {
            Some(ElementRef::Node(node)) => [Some(Vertex::Node(node)), None],
            Some(ElementRef::Group(group)) => [Some(Vertex::Group(group)), None],
            Some(ElementRef::Edge(index)) => model.edges[index].vertices(),
            _ => [None; 2],
        };
        let bounds = vertices.into_iter().filter_map(|vertex| model.get_bounds(vertex?));
        let bbox = bounds.reduce(|a, b| a.union(b)).unwrap_or_default();
        let message = format!(
            "a part of `{}` has a coordinate that is not a finite number",
            context.name(element.clone())
        );
        bbox.is_finite().then(|| Finding::new(bbox, message).on(element))
    }));
}

fn check_elements(context: &Context, findings: &mut Findings) {
    let (model, tolerances) = (context.model, context.tolerances);
    let element_count = u32::try_from(model.nodes.len() + model.edges.len()).unwrap_or(u32::MAX);
    let max_distance =
        tolerances.page_range + tolerances.page_range_per_element * f64::from(element_count);
    let nodes =
        model.nodes.iter().zip(0..).map(|(node, index)| (node.bounds, NodeId(index).into()));
    let groups = model.groups.iter().zip(0..);
    let groups = groups.filter_map(|(group, index)| Some((group.bounds?, GroupId(index).into())));
    let ports =
        model.ports.iter().zip(0..).map(|(port, index)| (port.bounds, Element::Port(index)));
    for (bounds, element) in nodes.chain(groups).chain(ports) {
        let distance = compute_max_protrusion(bounds, Rect::ZERO);
        let build_finding = |description: &str| {
            let message = format!("`{}` {description}", context.name(element.clone()));
            Finding::new(bounds, message).on(element.clone())
        };
        if !bounds.is_finite() {
            let finding = build_finding("has a coordinate that is not a finite number");
            findings.push(Finding { bbox: locate_element(context, &element, bounds), ..finding });
        } else if distance > max_distance {
            let finding = build_finding(&format!("is {distance:.0} px from the origin"));
            findings.push(finding.amount(distance).warning());
        }
    }
}
