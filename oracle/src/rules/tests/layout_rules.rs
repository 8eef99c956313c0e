//! Additional examples for the layout rules. Each covers one threshold or exemption.

use kurbo::{Rect, Shape};
use railcheck_diagram::{
    Diagram, DiagramBuilder, ElementRef, FlowDirection, Geometry, NodeId, NodeKind, PortRole, Role,
    SceneItem, Side, StrokeStyle,
};

use super::{add_line_edge, add_section, build_variant};
use crate::Rule;

const DNA_EDGE: [&str; 3] = ["a", "b", "dna"];

pub(super) fn list_variants() -> Vec<Rule> {
    [
        list_node_variants(),
        list_group_variants(),
        list_boundary_variants(),
        list_crossing_variants(),
        list_alignment_variants(),
        list_balance_variants(),
    ]
    .concat()
}

/// Adds an icon to the first node.
fn add_icon(builder: &mut DiagramBuilder, bounds: Rect) -> &mut DiagramBuilder {
    let geometry = Geometry::Shape { path: bounds.to_path(0.1), outline_width: 0.0 };
    builder.item(SceneItem {
        role: Role::Icon,
        owner: Some(ElementRef::Node(NodeId(0))),
        geometry,
        colors: None,
        stroke_style: StrokeStyle::default(),
    })
}

fn hide_last_node_if(builder: &mut DiagramBuilder, is_hidden: f64) -> &mut DiagramBuilder {
    if is_hidden > 0.0 { builder.hidden() } else { builder }
}

fn list_node_variants() -> Vec<Rule> {
    vec![
        build_variant("station-outside-section", &[105.1], &[105.0], |builder, x| {
            add_section(builder, "qc", (0.0, 0.0, 100.0, 60.0), &[("a", 50.0, 30.0)]);
            add_icon(builder, Rect::new(60.0, 20.0, x, 40.0))
        }),
        build_variant("station-outside-section", &[0.0], &[1.0], |builder, is_hidden| {
            hide_last_node_if(
                add_section(builder, "qc", (0.0, 0.0, 100.0, 60.0), &[("a", 150.0, 30.0)]),
                is_hidden,
            )
        }),
        build_variant("coincident-stations", &[0.0], &[1.0], |builder, is_hidden| {
            hide_last_node_if(builder.station("a", (0.0, 0.0)).station("b", (1.0, 0.0)), is_hidden)
        }),
        // At the source, before a right angle or before a diagonal.
        build_variant("station-as-elbow", &[0.0], &[9.0], |builder, x| {
            add_section(builder, "qc", (-30.0, -30.0, 60.0, 30.0), &[("a", 0.0, 0.0)]);
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (8.0, 0.0), (8.0 + x, 60.0)])
        }),
        build_variant("station-as-elbow", &[0.0], &[1.0], |builder, is_hidden| {
            hide_last_node_if(
                add_section(builder, "qc", (-30.0, -30.0, 60.0, 30.0), &[("a", 0.0, 0.0)]),
                is_hidden,
            );
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (0.0, 60.0)])
        }),
        // Exempt: 1 not off-track, 2 off-track anchor, 3 anchor in no section, 4 second neighbour.
        build_variant("off-track-misplaced", &[0.0], &[1.0, 2.0, 3.0, 4.0], |builder, case| {
            add_section(
                builder,
                "qc",
                (-20.0, -20.0, 120.0, 20.0),
                &[("a", 0.0, 0.0), ("b", 100.0, 0.0)],
            );
            if case > 3.0 {
                add_distant_edge(builder, ["b", "c", "dna"]);
            }
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (100.0, 0.0)]).edit(|diagram| {
                let nodes = &mut diagram.model.nodes;
                nodes[1].off_track = true;
                match case {
                    1.0 => nodes[1].off_track = false,
                    2.0 => nodes[0].off_track = true,
                    3.0 => nodes[0].group = None,
                    _ => {}
                }
            })
        }),
    ]
}

fn list_group_variants() -> Vec<Rule> {
    fn add_nested_groups(builder: &mut DiagramBuilder, x: f64) -> &mut DiagramBuilder {
        builder.group("inner", (20.0, 20.0, x, 50.0)).group("outer", (0.0, 0.0, 100.0, 70.0))
    }
    fn add_tall_section(builder: &mut DiagramBuilder) -> &mut DiagramBuilder {
        add_section(builder, "qc", (0.0, 0.0, 120.0, 200.0), &[("a", 60.0, 25.0)])
    }
    vec![
        build_variant("section-overlap", &[101.1], &[101.0], add_nested_groups),
        // The layout of a metro map declares the parent of each section.
        build_variant("section-overlap", &[0.0], &[1.0], |builder, is_declared| {
            add_line_edge(builder, DNA_EDGE, &[(0.0, 90.0), (50.0, 90.0)])
                .group("outer", (0.0, 0.0, 100.0, 70.0));
            builder.group("inner", (20.0, 20.0, 80.0, 50.0));
            if is_declared > 0.0 { builder.inside("outer") } else { builder }
        }),
        build_variant("section-gap", &[54.9], &[55.0], |builder, y| {
            builder.group("above", (0.0, 0.0, 90.0, 50.0)).group("qc", (0.0, 68.0, 90.0, 120.0));
            builder.label("Quality", (0.0, y, 50.0, 66.0))
        }),
        build_variant("port-off-boundary", &[19.9, 60.1, 75.1], &[20.0, 60.0], |builder, y| {
            add_section(builder, "qc", (0.0, 10.0, 100.0, 70.0), &[]).port(
                "qc",
                Side::Left,
                PortRole::Entry,
                (0.0, y),
            )
        }),
        build_variant("port-off-boundary", &[65.1], &[60.0], |builder, y| {
            builder.group("qc", (0.0, 0.0, 100.0, 60.0)).port(
                "qc",
                Side::Left,
                PortRole::Entry,
                (0.0, y),
            )
        }),
        build_variant("section-padding", &[0.0], &[-0.1], |builder, x| {
            add_section(builder, "qc", (0.0, 0.0, 90.0, 50.0), &[("a", x, 25.0)])
        }),
        build_variant("section-padding", &[0.0], &[1.0], |builder, is_hidden| {
            hide_last_node_if(
                add_section(
                    builder,
                    "qc",
                    (0.0, 0.0, 90.0, 50.0),
                    &[("a", 45.0, 25.0), ("b", 5.0, 25.0)],
                ),
                is_hidden,
            )
        }),
        build_variant("section-padding", &[107.9], &[108.1], |builder, y| {
            add_tall_section(builder).label("Text", (40.0, 90.0, 80.0, y))
        }),
        build_variant("section-padding", &[200.6, 199.4], &[200.5], |builder, y| {
            add_tall_section(builder).group("map", (200.0, 0.0, 300.0, y))
        }),
        build_variant("section-padding", &[90.0], &[180.0], |builder, y| {
            add_tall_section(builder).group("inner", (30.0, 50.0, 90.0, y))
        }),
    ]
}

fn list_boundary_variants() -> Vec<Rule> {
    fn add_two_sections(builder: &mut DiagramBuilder) -> &mut DiagramBuilder {
        add_section(builder, "qc", (0.0, 0.0, 60.0, 60.0), &[("a", 30.0, 20.0)]);
        add_section(builder, "map", (100.0, 0.0, 160.0, 60.0), &[("b", 130.0, 40.0)])
    }
    vec![
        build_variant("entry-past-start", &[0.0], &[1.0, 2.0, 3.0], |builder, case| {
            add_section(
                builder,
                "qc",
                (0.0, 0.0, 130.0, 60.0),
                &[("b", 40.0, 30.0), ("c", 90.0, 50.0)],
            );
            add_line_edge(builder, DNA_EDGE, &[(170.0, 30.0), (40.0, 30.0)]).edit(
                |Diagram { model, .. }| match case {
                    1.0 => model.edges[0].backward = true,
                    2.0 => model.nodes[1].group = None,
                    3.0 => model.nodes[2].group = model.nodes[0].group,
                    _ => {}
                },
            )
        }),
        // A bend in a foreign group, or in the parent of the source's group.
        build_variant("route-through-section", &[0.0], &[1.0], |builder, is_parent| {
            builder.group("outer", (-20.0, -20.0, 100.0, 80.0)).group("qc", (0.0, 0.0, 60.0, 60.0));
            if is_parent > 0.0 {
                builder.inside("outer");
            }
            builder.station("a", (30.0, 30.0)).inside("qc").station("b", (80.0, 120.0));
            builder.edge("a", "b", [(30.0, 30.0), (80.0, 30.0), (80.0, 120.0)])
        }),
        build_variant("route-through-section", &[50.0], &[70.0], |builder, x| {
            add_line_edge(
                add_two_sections(builder),
                DNA_EDGE,
                &[(30.0, 20.0), (80.0, 20.0), (x, 40.0), (130.0, 40.0)],
            )
        }),
        build_variant("route-through-section", &[170.0], &[150.0], |builder, x| {
            add_line_edge(
                add_two_sections(builder),
                DNA_EDGE,
                &[(30.0, 20.0), (x, 20.0), (x, 40.0), (130.0, 40.0)],
            )
        }),
        build_variant("route-misses-port", &[1.0, 2.0], &[0.0, 3.0], |builder, case| {
            add_line_edge(
                add_two_sections(builder),
                DNA_EDGE,
                &[(30.0, 20.0), (80.0, 20.0), (80.0, 40.0), (130.0, 40.0)],
            );
            let (group, role) = match case {
                0.0 => return builder,
                1.0 => ("map", PortRole::Exit),
                2.0 => ("qc", PortRole::Entry),
                _ => ("map", PortRole::Entry),
            };
            builder.port("qc", Side::Right, PortRole::Exit, (60.0, 43.9)).port(
                group,
                Side::Left,
                role,
                (100.0, 40.0),
            )
        }),
    ]
}

fn list_crossing_variants() -> Vec<Rule> {
    fn add_crossing_edges<'b>(
        builder: &'b mut DiagramBuilder,
        line: &str,
        y: f64,
    ) -> &'b mut DiagramBuilder {
        add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (140.0, 0.0)]);
        add_line_edge(
            builder,
            ["c", "d", line],
            &[(50.0, 30.0), (50.0, -30.0), (90.0, -30.0), (90.0, y)],
        )
    }
    vec![
        build_variant("avoidable-crossing", &[30.0], &[-20.0], |builder, y| {
            add_crossing_edges(builder, "rna", y)
        }),
        build_variant("avoidable-crossing", &[0.0], &[1.0], |builder, is_same_line| {
            add_crossing_edges(builder, if is_same_line > 0.0 { "dna" } else { "rna" }, 30.0)
        }),
        build_variant("avoidable-crossing", &[34.9], &[35.1], |builder, x| {
            add_crossing_edges(builder, "rna", 30.0).station("e", (x, 0.0))
        }),
    ]
}

/// Adds an edge that changes track by 20 px, from `a` at the origin to `b` at x = 130.
fn add_dogleg(builder: &mut DiagramBuilder) -> &mut DiagramBuilder {
    add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (35.0, 0.0), (55.0, 20.0), (130.0, 20.0)])
}

/// Adds an edge that is clear of all other geometry.
fn add_distant_edge<'b>(
    builder: &'b mut DiagramBuilder,
    ends: [&str; 3],
) -> &'b mut DiagramBuilder {
    add_line_edge(builder, ends, &[(0.0, 90.0), (130.0, 90.0)])
}

fn list_alignment_variants() -> Vec<Rule> {
    vec![
        build_variant(
            "chain-misaligned",
            &[0.0, 8.0],
            &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0],
            |builder, case| {
                add_dogleg(add_section(
                    builder,
                    "qc",
                    (-20.0, -20.0, 150.0, 45.0),
                    &[("a", 0.0, 0.0), ("b", 130.0, 20.0)],
                ));
                match case {
                    1.0 => builder.backward(),
                    2.0 => add_distant_edge(builder, ["a", "c", "dna"]),
                    3.0 => add_distant_edge(builder, ["c", "b", "dna"]),
                    4.0 => add_distant_edge(builder, ["b", "c", "rna"]),
                    5.0 => builder.edit(|diagram| diagram.model.nodes[0].off_track = true),
                    6.0 => builder.edit(|diagram| diagram.model.nodes[1].kind = NodeKind::Icon),
                    8.0 => add_line_edge(builder, ["c", "d", "rna"], &[(0.0, 10.0), (130.0, 10.0)]),
                    7.0 => add_section(builder, "map", (0.0, 0.0, 9.0, 9.0), &[]).edit(|diagram| {
                        diagram.model.nodes[1].group = Some(railcheck_diagram::GroupId(1));
                    }),
                    _ => builder,
                }
            },
        ),
        // At an entry.
        build_variant(
            "port-misaligned",
            &[0.0, 6.0],
            &[1.0, 2.0, 3.0, 4.0, 5.0],
            |builder, case| {
                add_dogleg(add_section(
                    builder,
                    "qc",
                    (20.0, -20.0, 150.0, 120.0),
                    &[("b", 130.0, 20.0), ("c", 130.0, 90.0)],
                ));
                match case {
                    1.0 => builder.backward(),
                    2.0 => add_distant_edge(builder, ["a", "c", "dna"]),
                    3.0 => builder.edit(|diagram| diagram.model.nodes[0].off_track = true),
                    4.0 => builder
                        .edit(|diagram| diagram.model.groups[0].flow = Some(FlowDirection::Left)),
                    5.0 => builder.station("d", (30.0, 30.0)),
                    6.0 => {
                        builder.edit(|diagram| diagram.model.nodes[0].kind = NodeKind::Interchange)
                    }
                    _ => builder,
                }
            },
        ),
        build_variant("grid-drift", &[0.0], &[1.0, 2.0, 3.0, 4.0], |builder, case| {
            add_section(builder, "qc", (-20.0, -20.0, 20.0, 120.0), &[("a", 0.0, 0.0)]);
            add_dogleg(add_section(
                builder,
                "map",
                (90.0, -20.0, 150.0, 120.0),
                &[("b", 130.0, 20.0)],
            ));
            match case {
                1.0 => builder.backward(),
                2.0 => add_distant_edge(builder, ["a", "c", "dna"]),
                3.0 => add_distant_edge(builder, ["c", "b", "dna"]),
                4.0 => {
                    builder.edit(|diagram| diagram.model.groups[1].flow = Some(FlowDirection::Down))
                }
                _ => builder,
            }
        }),
        build_variant("grid-drift", &[31.0], &[31.1], |builder, x| add_rail_section(builder, x)),
        build_variant("grid-drift", &[0.0], &[1.0, 2.0, 3.0], |builder, case| {
            add_rail_section(builder, 30.0).edit(|Diagram { model, .. }| match case {
                1.0 => model.groups[0].rails = false,
                2.0 => model.nodes[0].kind = NodeKind::Icon,
                3.0 => model.nodes[0].off_track = true,
                _ => {}
            })
        }),
    ]
}

fn add_rail_section(builder: &mut DiagramBuilder, x: f64) -> &mut DiagramBuilder {
    add_section(builder, "qc", (0.0, 0.0, 90.0, 90.0), &[("a", 30.0, 25.0), ("b", x, 65.0)])
        .edit(|diagram| diagram.model.groups[0].rails = true)
}

/// Adds a fork `a` at y = 0 whose branches `b` and `c` join at `d`.
fn add_diamond(builder: &mut DiagramBuilder, y: f64) -> &mut DiagramBuilder {
    let stations = [("a", 0.0, 0.0), ("b", 60.0, 0.0), ("c", 60.0, 40.0), ("d", 120.0, y)];
    add_section(builder, "qc", (-20.0, -20.0, 140.0, 60.0), &stations);
    let edges = [["a", "b"], ["a", "c"], ["b", "d"], ["c", "d"]];
    edges
        .into_iter()
        .fold(builder, |builder, [from, to]| add_distant_edge(builder, [from, to, "dna"]))
}

fn list_balance_variants() -> Vec<Rule> {
    fn add_off_center_section(builder: &mut DiagramBuilder) -> &mut DiagramBuilder {
        add_section(builder, "qc", (0.0, 0.0, 140.0, 90.0), &[("a", 30.0, 25.0)])
    }
    vec![
        build_variant("unbalanced", &[94.9], &[95.0], |builder, x| {
            add_icon(add_off_center_section(builder), Rect::new(40.0, 20.0, x, 30.0))
        }),
        build_variant("unbalanced", &[31.0], &[31.1], |builder, x| {
            add_off_center_section(builder).station("b", (x, 65.0)).inside("qc")
        }),
        build_variant("unbalanced", &[0.0, 3.0], &[1.0, 2.0], |builder, case| match case {
            3.0 => add_line_edge(
                add_off_center_section(builder),
                DNA_EDGE,
                &[(30.0, 25.0), (60.0, 25.0), (90.0, 60.0), (170.0, 60.0)],
            ),
            1.0 => {
                add_off_center_section(builder).port("qc", Side::Top, PortRole::Entry, (90.0, 0.0))
            }
            2.0 => add_off_center_section(builder)
                .edit(|diagram| diagram.model.groups[0].flow = Some(FlowDirection::Down)),
            _ => {
                add_off_center_section(builder).port("qc", Side::Left, PortRole::Entry, (0.0, 25.0))
            }
        }),
        build_variant("unbalanced", &[10.1], &[10.0], add_diamond),
        build_variant("unbalanced", &[0.0], &[1.0, 2.0, 3.0, 4.0], |builder, case| match case {
            1.0 => add_distant_edge(add_diamond(builder, 40.0), ["e", "d", "dna"]),
            2.0 => add_distant_edge(add_diamond(builder, 40.0), ["e", "c", "dna"]),
            3.0 => add_distant_edge(add_diamond(builder, 40.0), ["c", "e", "dna"]),
            4.0 => add_diamond(builder, 40.0).edit(|diagram| diagram.model.nodes[3].group = None),
            _ => add_diamond(builder, 40.0),
        }),
    ]
}
