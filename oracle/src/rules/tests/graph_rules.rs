//! Additional examples of the rules on edges, ports and groups outside metro maps.

use kurbo::{Rect, Shape};
use railcheck_diagram::{
    Diagram, DiagramBuilder, ElementRef, FlowDirection, Geometry, GroupId, Role, SceneItem, Side,
    StrokeStyle,
};

use super::build_variant;
use crate::{Layer, Oracle, Rule, Severity};

pub(super) fn list_variants() -> Vec<Rule> {
    [list_end_variants(), list_path_variants(), list_structure_variants()].concat()
}

/// Adds the nodes `a` and `b`, with a gap from x = 40 to x = 200 and a height of 60 px.
fn add_node_pair(builder: &mut DiagramBuilder) -> &mut DiagramBuilder {
    builder.node("a", (0.0, 0.0, 40.0, 60.0)).node("b", (200.0, 0.0, 240.0, 60.0))
}

/// Adds three parallel edges from `a` to `b` that stop `gaps` px short of `b`.
fn add_short_edges(builder: &mut DiagramBuilder, gaps: [f64; 3]) -> &mut DiagramBuilder {
    let rows = [10.0, 30.0, 50.0].into_iter().zip(gaps);
    rows.fold(add_node_pair(builder), |builder, (y, gap)| {
        builder.edge("a", "b", [(40.0, y), (200.0 - gap, y)])
    })
}

fn add_arrowhead(
    builder: &mut DiagramBuilder,
    edge_index: usize,
    bounds: Rect,
) -> &mut DiagramBuilder {
    builder.item(SceneItem {
        role: Role::Arrow,
        owner: Some(ElementRef::Edge(edge_index)),
        geometry: Geometry::Shape { path: bounds.to_path(0.1), outline_width: 0.0 },
        colors: None,
        stroke_style: StrokeStyle::default(),
    })
}

/// Adds a left-to-right chain of `count` edges.
fn add_chain(builder: &mut DiagramBuilder, count: u8) -> &mut DiagramBuilder {
    (1..=count).fold(builder.node("0", (0.0, 0.0, 20.0, 20.0)), |builder, index| {
        let (x, id) = (60.0 * f64::from(index), index.to_string());
        let points = [(x - 40.0, 4.0), (x - 20.0, 4.0), (x - 20.0, 16.0), (x, 16.0)];
        builder.node(&id, (x, 0.0, x + 20.0, 20.0)).edge(&(index - 1).to_string(), &id, points)
    })
}

fn list_end_variants() -> Vec<Rule> {
    vec![
        // The gap is compared with the usual one, and is measured from the arrowhead.
        build_variant("hanging-route", &[19.0, 10.1], &[9.9, 0.0], |builder, gap| {
            add_short_edges(builder, [6.0, 6.0, gap])
        }),
        build_variant("hanging-route", &[194.0], &[200.0], |builder, x| {
            add_short_edges(builder, [0.0, 0.0, 15.0]);
            add_arrowhead(builder, 2, Rect::new(185.0, 46.0, x, 54.0))
        }),
        // An edge from a wide port.
        build_variant("hanging-route", &[90.0], &[64.0], |builder, x| {
            add_node_pair(builder).node_port("a", "out", Side::Right, (40.0, 25.0, 64.0, 35.0));
            builder.edge("a", "b", [(x, 30.0), (200.0, 30.0)]).source_port("out")
        }),
        // An edge to a group.
        build_variant("endpoint-inside-node", &[140.0], &[100.0], |builder, x| {
            builder.group("g", (100.0, -30.0, 220.0, 90.0)).node("a", (0.0, 0.0, 40.0, 60.0));
            builder.edge("a", "a", [(40.0, 30.0), (x, 30.0)]).edit(|diagram| {
                diagram.model.edges[0].to = None;
                diagram.model.edges[0].ends[1].group = Some(GroupId(0));
            })
        }),
        build_variant("edge-through-own-node", &[43.9], &[44.1], |builder, x| {
            add_node_pair(builder).edge(
                "a",
                "a",
                [(40.0, 20.0), (x, 20.0), (x, 40.0), (40.0, 40.0)],
            )
        }),
        // An orthogonal edge that ends along the side of its target.
        build_variant("port-direction", &[200.0], &[220.0], |builder, x| {
            let end_y = if x < 210.0 { 20.0 } else { 0.0 };
            add_node_pair(builder).edge(
                "a",
                "b",
                [(20.0, 0.0), (20.0, -30.0), (x, -30.0), (x, end_y)],
            );
            builder.routing(railcheck_diagram::Routing::Orthogonal)
        }),
        build_variant("port-off-boundary", &[45.1, 0.0], &[44.9, 37.0], |builder, x| {
            add_node_pair(builder).node_port("a", "out", Side::Right, (x, 25.0, x + 6.0, 31.0))
        }),
        // A bend inside an arrowhead, and an edge that its arrowhead covers.
        build_variant("short-segment", &[193.0], &[190.0], |builder, x| {
            add_node_pair(builder).edge(
                "a",
                "b",
                [(40.0, 10.0), (x, 10.0), (x, 50.0), (200.0, 50.0)],
            );
            add_arrowhead(builder, 0, Rect::new(190.0, 46.0, 200.0, 54.0))
        }),
        build_variant("short-segment", &[49.0], &[60.0], |builder, x| {
            builder.node("a", (0.0, 0.0, 40.0, 60.0)).node("b", (x, 0.0, 99.0, 60.0));
            builder.edge("a", "b", [(40.0, 30.0), (x, 30.0)]);
            add_arrowhead(builder, 0, Rect::new(x - 10.0, 26.0, x, 34.0))
        }),
    ]
}

fn list_path_variants() -> Vec<Rule> {
    vec![
        // Two edges from separate points, or a trunk from one point.
        build_variant("lines-merged", &[50.0], &[10.0], |builder, y| {
            add_node_pair(builder).node("c", (130.0, 100.0, 170.0, 120.0));
            builder.edge("a", "b", [(40.0, 10.0), (200.0, 10.0)]);
            builder.edge(
                "a",
                "c",
                [(40.0, y), (60.0, y), (60.0, 10.0), (150.0, 10.0), (150.0, 100.0)],
            )
        }),
        build_variant("backtrack", &[140.0, 110.1], &[109.9], |builder, x| {
            add_node_pair(builder).edge(
                "a",
                "b",
                [(40.0, 10.0), (x, 10.0), (100.0, 10.0), (100.0, 50.0), (200.0, 50.0)],
            )
        }),
        // Along a foreign node, and along another edge.
        build_variant("route-clearance", &[30.0, 31.9], &[32.1], |builder, y| {
            add_node_pair(builder).node("c", (90.0, y, 150.0, 70.0));
            builder.edge("a", "b", [(40.0, 30.0), (200.0, 30.0)])
        }),
        build_variant("route-clearance", &[32.0], &[33.1], |builder, y| {
            add_node_pair(builder).edge("a", "b", [(40.0, 30.0), (200.0, 30.0)]);
            builder.edge("b", "a", [(200.0, y), (40.0, y)])
        }),
        // An undeclared style, which five other edges show and four do not.
        build_variant("non-orthogonal-segment", &[5.0], &[4.0], |builder, count| {
            add_chain(builder, if count > 4.5 { 5 } else { 4 }).node("x", (80.0, 80.0, 99.0, 99.0));
            builder.edge("0", "x", [(10.0, 20.0), (10.0, 40.0), (60.0, 90.0), (80.0, 90.0)])
        }),
        build_variant("edge-against-flow", &[5.0], &[4.0], |builder, count| {
            add_chain(builder, if count > 4.5 { 5 } else { 4 }).node("x", (0.0, 80.0, 20.0, 99.0));
            let points = [
                (140.0, 10.0),
                (150.0, 10.0),
                (150.0, 50.0),
                (-20.0, 50.0),
                (-20.0, 90.0),
                (0.0, 90.0),
            ];
            builder.edge("2", "x", points)
        }),
        // An edge that closes a cycle.
        build_variant("edge-against-flow", &[0.0], &[1.0], |builder, has_cycle| {
            add_node_pair(builder).edit(|diagram| diagram.model.flow = Some(FlowDirection::Right));
            if has_cycle > 0.5 {
                builder.edge("a", "b", [(40.0, 10.0), (200.0, 10.0)]);
            }
            builder.edge("b", "a", [(200.0, 50.0), (40.0, 50.0)])
        }),
    ]
}

fn list_structure_variants() -> Vec<Rule> {
    vec![
        // A group that is separate, or is a swimlane.
        build_variant("route-through-section", &[90.0], &[60.0], |builder, x| {
            add_node_pair(builder).group("left", (-20.0, -20.0, 60.0, 80.0));
            builder.edit(|diagram| diagram.model.nodes[0].group = Some(GroupId(0)));
            builder.group("middle", (x, -20.0, 150.0, 80.0)).edge(
                "a",
                "b",
                [(40.0, 30.0), (200.0, 30.0)],
            )
        }),
        // An edge that leaves its own group and returns.
        build_variant("route-through-section", &[-40.0], &[-10.0], |builder, y| {
            builder.group("g", (-20.0, -20.0, 260.0, 80.0));
            add_node_pair(builder).inside("g").edge(
                "a",
                "b",
                [(20.0, 0.0), (20.0, y), (220.0, y), (220.0, 0.0)],
            )
        }),
        build_variant("station-outside-section", &[130.0, 45.1], &[44.9], |builder, x| {
            builder
                .group("outer", (0.0, 0.0, 100.0, 60.0))
                .group("inner", (x, 10.0, x + 60.0, 50.0))
                .inside("outer")
        }),
        build_variant("empty-box", &[0.0], &[0.1], |builder, x| {
            builder.node("a", (0.0, 0.0, x, 20.0))
        }),
    ]
}

#[test]
fn severity_of_a_gap_depends_on_its_excess_and_on_the_origin() {
    let list_severities = |gap, dialect| {
        let mut diagram =
            add_short_edges(&mut Diagram::builder(), [0.0, 0.0, gap]).build().unwrap();
        diagram.dialect = dialect;
        let oracle = Oracle::new().retain(|rule| rule.id == "hanging-route");
        let result = oracle.run(&[Layer::Render], &diagram, None);
        result.violations.iter().map(|violation| violation.severity).collect::<Vec<_>>()
    };
    assert_eq!(list_severities(8.0, None), [Severity::Warning]);
    assert_eq!(list_severities(13.0, Some("graphviz")), [Severity::Error]);
    assert_eq!(list_severities(13.0, Some("drawio")), []);
    assert_eq!(list_severities(30.0, Some("drawio")), [Severity::Warning]);
}

#[test]
fn strokes_give_the_same_violations_as_waypoints() {
    for rule in list_variants().into_iter().filter(|rule| rule.id != "route-through-section") {
        let mut diagram = rule.build_example(rule.example.defects[0]).unwrap();
        let expected = rule.check_example(&diagram);
        diagram.model.edges.iter_mut().for_each(|edge| edge.route = None);
        assert_eq!(rule.check_example(&diagram), expected, "{}", rule.id);
    }
}
