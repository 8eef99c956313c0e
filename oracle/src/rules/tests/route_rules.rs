//! Additional examples for the guard and route rules. Each covers one threshold or exemption.

use railcheck_diagram::{DiagramBuilder, FlowDirection, NodeKind, PortRole, Side};

use super::{add_line_edge, add_section, build_variant};
use crate::Rule;

const DNA_EDGE: [&str; 3] = ["a", "b", "dna"];
const RNA_EDGE: [&str; 3] = ["a", "b", "rna"];

pub(super) fn list_variants() -> Vec<Rule> {
    [
        list_guard_variants(),
        list_endpoint_variants(),
        list_slope_variants(),
        list_corner_variants(),
        list_lane_swap_variants(),
        list_lane_variants(),
        list_path_variants(),
    ]
    .concat()
}

/// Adds an edge from the section `early` to a section that spans `x` to `x + 60` in the same row.
fn add_return_edge(builder: &mut DiagramBuilder, x: f64) -> &mut DiagramBuilder {
    add_section(builder, "early", (110.0, 0.0, 170.0, 40.0), &[("a", 140.0, 20.0)]);
    add_section(builder, "late", (x, 0.0, x + 60.0, 40.0), &[("b", x + 30.0, 20.0)]);
    add_line_edge(
        builder,
        DNA_EDGE,
        &[(140.0, 20.0), (180.0, 20.0), (180.0, -20.0), (x + 30.0, -20.0), (x + 30.0, 20.0)],
    )
}

fn list_guard_variants() -> Vec<Rule> {
    vec![
        build_variant("bad-coordinate", &[-10_001.0, f64::NAN], &[-10_000.0], |builder, x| {
            builder.group("g", (x, 0.0, 9.0, 9.0))
        }),
        build_variant("bad-coordinate", &[11_501.0], &[11_500.0], |builder, y| {
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (50.0, 0.0)])
                .group("g", (0.0, 0.0, 9.0, 9.0));
            builder.port("g", Side::Top, PortRole::Entry, (0.0, y))
        }),
        build_variant("empty-box", &[0.0], &[1.0], |builder, y| {
            builder.group("unused", (0.0, 0.0, 0.0, 0.0)).group("outer", (0.0, 0.0, 90.0, y));
            builder
                .group("inner", (0.0, 0.0, 50.0, 50.0))
                .inside("outer")
                .station("a", (9.0, 9.0))
                .inside("inner")
        }),
        build_variant("broken-port-chain", &[1.0], &[0.0], |builder, port_count| {
            add_section(builder, "qc", (0.0, 0.0, 60.0, 60.0), &[("a", 30.0, 30.0)]);
            add_line_edge(builder, DNA_EDGE, &[(30.0, 30.0), (90.0, 30.0)]);
            if port_count > 0.0 {
                builder.port("qc", Side::Left, PortRole::Entry, (0.0, 30.0))
            } else {
                builder
            }
        }),
        build_variant("ambiguous-flow", &[50.0], &[51.0, 200.0], add_return_edge),
        build_variant("ambiguous-flow", &[0.0], &[1.0, 2.0], |builder, case| match case {
            1.0 => add_return_edge(builder, 0.0).backward(),
            2.0 => add_return_edge(builder, 0.0)
                .edit(|diagram| diagram.model.groups[1].flow = Some(FlowDirection::Left)),
            _ => add_return_edge(builder, 0.0),
        }),
        // The edge exits at the top, or at the side that faces the target.
        build_variant("ambiguous-flow", &[140.0], &[100.0], |builder, x| {
            add_section(builder, "early", (110.0, 0.0, 170.0, 40.0), &[("a", 140.0, 20.0)]);
            add_section(builder, "late", (0.0, 0.0, 60.0, 40.0), &[("b", 30.0, 20.0)]);
            add_line_edge(
                builder,
                DNA_EDGE,
                &[(140.0, 20.0), (x, 20.0), (x, -20.0), (30.0, -20.0), (30.0, 20.0)],
            )
        }),
    ]
}

fn list_endpoint_variants() -> Vec<Rule> {
    fn add_edge_from_group(builder: &mut DiagramBuilder, x: f64) -> &mut DiagramBuilder {
        builder.group("g", (100.0, -30.0, 200.0, 30.0)).station("b", (170.0, 0.0)).inside("g");
        builder.station("a", (0.0, 0.0)).edge("b", "a", [(x, 0.0), (0.0, 0.0)])
    }
    vec![
        // An edge that has neither waypoints nor a stroke, beside one that has both.
        build_variant("degenerate-route", &[0.0], &[1.0], |builder, is_drawn| {
            let points = [(0.0, 0.0), (50.0, 0.0)];
            builder
                .station("a", points[0])
                .station("b", points[1])
                .edge("a", "b", points)
                .edge("b", "a", points);
            builder.edit(|diagram| {
                diagram.model.edges[1].route = None;
                diagram.scene.items.truncate(if is_drawn > 0.0 { 4 } else { 3 });
            })
        }),
        build_variant("degenerate-route", &[f64::INFINITY], &[10.0], |builder, radius| {
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (50.0, 0.0), (50.0, 50.0)])
                .rounded(radius)
        }),
        build_variant("hanging-route", &[79.9, 100.6], &[80.0, 100.5], add_edge_from_group),
        build_variant("hanging-route", &[100.0], &[150.0], |builder, x| {
            add_edge_from_group(builder.metro(), x)
        }),
        // A branch that starts on its own line's trunk, or on another line.
        build_variant("seam-gap", &[1.0], &[0.0], |builder, is_foreign| {
            add_line_edge(
                builder,
                if is_foreign > 0.0 { RNA_EDGE } else { DNA_EDGE },
                &[(0.0, 0.0), (100.0, 0.0)],
            );
            builder.station("c", (50.0, 50.0)).edge("a", "c", [(50.0, 0.0), (50.0, 50.0)]).on("dna")
        }),
        build_variant("seam-gap", &[1.1], &[0.0], |builder, y| {
            builder.metro().station("_loop", (0.0, 0.0)).hidden();
            builder
                .edge("_loop", "_loop", [(0.0, 0.0), (40.0, 0.0), (0.0, 40.0), (0.0, y)])
                .on("dna")
        }),
        // A loop that closes on its own stroke, from a hidden station where its line starts.
        build_variant("seam-gap", &[1.1], &[0.0], |builder, y| {
            builder.metro().station("_in", (0.0, 0.0)).hidden().station("a", (70.0, 0.0));
            let points = [(0.0, 0.0), (90.0, 0.0), (90.0, 40.0), (40.0, 40.0), (40.0, y)];
            builder.edge("_in", "a", points).on("dna")
        }),
    ]
}

fn list_slope_variants() -> Vec<Rule> {
    vec![
        build_variant("near-horizontal", &[10.0], &[9.9], |builder, x| {
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (x, 0.75)])
        }),
        // A steep change of track, or a U-turn whose vertical segment deviates.
        build_variant("near-horizontal", &[-50.0], &[50.0], |builder, x| {
            add_line_edge(
                builder,
                DNA_EDGE,
                &[(0.0, 0.0), (30.0, 0.0), (40.0, 200.0), (40.0 + x, 200.0)],
            )
        }),
        build_variant("near-horizontal", &[4.0], &[5.0], |builder, y| {
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (30.0, 0.0), (70.0, y), (99.0, y)])
        }),
        // Outside metro maps: with a right angle, or without.
        build_variant("near-horizontal", &[0.0], &[9.0], |builder, x| {
            builder.station("a", (0.0, 0.0)).station("b", (150.0, 55.0));
            builder.edge("a", "b", [(0.0, 0.0), (50.0, 0.0), (50.0 + x, 50.0), (150.0, 55.0)])
        }),
        build_variant("lone-diagonal", &[0.0, 24.0], &[25.0, 50.0], |builder, y| {
            add_line_edge(
                builder,
                DNA_EDGE,
                &[(0.0, 0.0), (20.0, 0.0), (50.0, 30.0), (80.0, y), (99.0, y)],
            )
        }),
    ]
}

fn list_corner_variants() -> Vec<Rule> {
    fn add_corner(builder: &mut DiagramBuilder, radius: f64) -> &mut DiagramBuilder {
        // The repeated waypoint and the collinear one produce no corners.
        let points = [(0.0, 0.0), (0.0, 0.0), (20.0, 0.0), (50.0, 0.0), (50.0, 50.0)];
        add_line_edge(builder, DNA_EDGE, &points).rounded(radius)
    }
    vec![
        build_variant("sharp-corner", &[0.0, 3.0], &[5.0], add_corner),
        build_variant("sharp-corner", &[0.0], &[1.0], |builder, is_visible| {
            add_corner(builder, 0.0).station("c", (50.0, 0.0));
            if is_visible > 0.0 { builder } else { builder.hidden() }
        }),
        build_variant("corner-not-concentric", &[12.0], &[10.0], |builder, radius| {
            add_corner(builder, 10.0);
            add_line_edge(builder, ["a", "c", "dna"], &[(0.0, 0.0), (50.0, 0.0), (50.0, 90.0)])
                .rounded(radius)
        }),
        // After the corner, the lanes are adjacent, not adjacent, or swapped.
        build_variant("corner-not-concentric", &[54.0, 54.4], &[52.0, 54.6, 46.0], |builder, x| {
            add_corner(builder, 10.0);
            add_line_edge(builder, RNA_EDGE, &[(0.0, -4.0), (x, -4.0), (x, 50.0)]).rounded(10.0)
        }),
        build_variant("corner-not-concentric", &[50.0], &[-50.0], |builder, y| {
            add_corner(builder, 10.0);
            add_line_edge(builder, RNA_EDGE, &[(0.0, -4.0), (54.0, -4.0), (54.0, y)]).rounded(10.0)
        }),
    ]
}

/// Adds two lines with the same end nodes that swap lanes at x = 100.
fn add_lane_swap<'b>(builder: &'b mut DiagramBuilder, second_line: &str) -> &'b mut DiagramBuilder {
    add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (90.0, 0.0), (110.0, 4.0), (200.0, 4.0)]);
    add_line_edge(
        builder,
        ["a", "b", second_line],
        &[(0.0, 4.0), (90.0, 4.0), (110.0, 0.0), (200.0, 0.0)],
    )
}

fn list_lane_swap_variants() -> Vec<Rule> {
    vec![
        build_variant("bundle-order-flip", &[0.0], &[1.0], |builder, is_same_line| {
            add_lane_swap(builder, if is_same_line > 0.0 { "dna" } else { "rna" })
        }),
        build_variant("bundle-order-flip", &[106.0], &[100.0], |builder, x| {
            add_lane_swap(builder, "rna").station("c", (x, 2.0))
        }),
        // A third line leaves the bundle there, or at a distance.
        build_variant("bundle-order-flip", &[135.0], &[133.0], |builder, x| {
            add_line_edge(
                add_lane_swap(builder, "rna"),
                ["a", "c", "qc"],
                &[(0.0, 8.0), (x, 8.0), (x, 90.0)],
            )
        }),
        build_variant("bundle-order-flip", &[135.0], &[133.0], |builder, x| {
            add_line_edge(add_lane_swap(builder, "rna"), ["a", "c", "qc"], &[(0.0, 8.0), (x, 8.0)])
        }),
        // The line forks at the start of the diagonal.
        build_variant("bundle-order-flip", &[0.0], &[1.0], |builder, has_fork| {
            let stub = [(0.0, 0.0), (if has_fork > 0.0 { 100.0 } else { 90.0 }, 0.0)];
            add_lane_swap(builder, "rna").station("c", stub[1]).hidden();
            builder
                .edge("a", "c", stub)
                .on("dna")
                .edit(|diagram| diagram.model.nodes[2].bounds = kurbo::Rect::ZERO)
        }),
        // One of the two forks there and rejoins at once, or a third line does.
        build_variant("bundle-order-flip", &[0.0], &[1.0], |builder, is_same_line| {
            let line = if is_same_line > 0.0 { "dna" } else { "qc" };
            let branch = [(0.0, 0.0), (90.0, 0.0), (100.0, -6.0), (110.0, 4.0), (200.0, 4.0)];
            add_line_edge(add_lane_swap(builder, "rna"), ["c", "d", line], &branch)
        }),
        // A line crosses to an adjacent lane, or to another track.
        build_variant("bundle-order-flip", &[15.9], &[16.0], |builder, y| {
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (90.0, 0.0), (110.0, y), (200.0, y)]);
            add_line_edge(builder, RNA_EDGE, &[(0.0, 4.0), (200.0, 4.0)])
        }),
        // Lines that turn in adjacent lanes, or that are two bundles after the corner.
        build_variant("bundle-order-flip", &[46.0], &[38.0], |builder, x| {
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (50.0, 0.0), (50.0, 90.0)]);
            add_line_edge(builder, RNA_EDGE, &[(0.0, -4.0), (x, -4.0), (x, 90.0)])
        }),
        // Lines between different stations, at a corner.
        build_variant("bundle-order-flip", &[46.0], &[54.0], |builder, x| {
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (50.0, 0.0), (50.0, 50.0)]);
            add_line_edge(builder, ["a", "c", "rna"], &[(0.0, -4.0), (x, -4.0), (x, 90.0)])
        }),
    ]
}

/// Adds two branches 6 px apart that are parallel for `length` px, as a fork or as a merge.
fn add_parallel_branches<'b>(
    builder: &'b mut DiagramBuilder,
    ends: [[&str; 3]; 2],
    length: f64,
) -> &'b mut DiagramBuilder {
    add_line_edge(builder, ends[0], &[(0.0, 0.0), (length, 0.0)]);
    add_line_edge(builder, ends[1], &[(0.0, 6.0), (90.0, 6.0)])
}

fn list_lane_variants() -> Vec<Rule> {
    fn add_bundle_with_gap(builder: &mut DiagramBuilder) -> &mut DiagramBuilder {
        add_line_edge(builder, DNA_EDGE, &[(0.0, 20.0), (90.0, 20.0)]);
        add_line_edge(builder, RNA_EDGE, &[(0.0, 28.0), (90.0, 28.0)])
    }
    const FORK: [[&str; 3]; 2] = [DNA_EDGE, ["a", "c", "dna"]];
    const MERGE: [[&str; 3]; 2] = [DNA_EDGE, ["c", "b", "dna"]];
    vec![
        build_variant("bundle-hole", &[21.9, 26.1], &[22.0, 26.0], |builder, y| {
            add_line_edge(
                add_bundle_with_gap(builder),
                ["c", "d", "qc"],
                &[(150.0, y), (190.0, y), (190.0, 90.0)],
            )
        }),
        build_variant("bundle-hole", &[1.0], &[0.0], |builder, is_icon| {
            add_bundle_with_gap(builder).edit(|diagram| {
                diagram.model.nodes[0].kind = NodeKind::Hidden;
                diagram.model.nodes[1].kind =
                    if is_icon > 0.0 { NodeKind::Icon } else { NodeKind::Interchange };
            })
        }),
        build_variant("same-line-doubled", &[40.1], &[40.0], |builder, length| {
            add_parallel_branches(builder, FORK, length)
        }),
        build_variant("same-line-doubled", &[0.0], &[1.0], |builder, is_other_line| {
            add_parallel_branches(
                builder,
                if is_other_line > 0.0 { [DNA_EDGE, ["c", "b", "rna"]] } else { MERGE },
                60.0,
            )
        }),
        // A shared trunk would connect `d` to a station that is not its neighbour.
        build_variant("same-line-doubled", &[0.0], &[1.0, 2.0, 3.0, 4.0], |builder, case| {
            let (ends, extra_edge) = match case {
                1.0 => (FORK, ["d", "b", "dna"]),
                2.0 => (FORK, ["d", "c", "dna"]),
                3.0 => (MERGE, ["a", "d", "dna"]),
                4.0 => (MERGE, ["c", "d", "dna"]),
                _ => (FORK, ["b", "d", "dna"]),
            };
            add_line_edge(
                add_parallel_branches(builder, ends, 60.0),
                extra_edge,
                &[(0.0, 50.0), (90.0, 50.0)],
            )
        }),
        // Three edges share a trunk, which is reported once.
        build_variant("route-clearance", &[0.0], &[-20.0], |builder, y| {
            builder.metro().group("qc", (100.0, 4.0, 140.0, 50.0));
            for (to, x) in [("b", 60.0), ("c", 160.0), ("d", 150.0)] {
                add_line_edge(builder, ["a", to, "dna"], &[(0.0, y), (x, y)]);
            }
            builder
        }),
    ]
}

/// Adds a route from `a` to `b` with a detour of 30 px.
fn add_detour(builder: &mut DiagramBuilder) -> &mut DiagramBuilder {
    add_line_edge(
        builder,
        DNA_EDGE,
        &[(0.0, 0.0), (25.0, 0.0), (50.0, 30.0), (90.0, 30.0), (115.0, 0.0), (140.0, 0.0)],
    )
}

fn list_path_variants() -> Vec<Rule> {
    fn add_antiparallel_edges<'b>(
        builder: &'b mut DiagramBuilder,
        line: &str,
        x: f64,
        y: f64,
    ) -> &'b mut DiagramBuilder {
        add_line_edge(
            add_line_edge(builder, DNA_EDGE, &[(0.0, 0.0), (100.0, 0.0)]),
            ["c", "d", line],
            &[(150.0, y), (x, y)],
        )
    }
    vec![
        build_variant("backtrack", &[98.9], &[99.0], |builder, x| {
            add_antiparallel_edges(builder, "dna", x, 0.0)
        }),
        build_variant("backtrack", &[0.5], &[0.6], |builder, y| {
            add_antiparallel_edges(builder, "dna", 50.0, y)
        }),
        build_variant("backtrack", &[0.0], &[1.0], |builder, is_other_line| {
            add_antiparallel_edges(
                builder,
                if is_other_line > 0.0 { "rna" } else { "dna" },
                50.0,
                0.0,
            )
        }),
        // In two steps, of which only the part inside the box counts.
        build_variant("backtrack", &[0.0], &[1.0], |builder, is_backward| {
            add_section(builder, "qc", (0.0, 0.0, 100.0, 60.0), &[("a", 12.0, 20.0)]);
            add_line_edge(
                builder,
                DNA_EDGE,
                &[(12.0, 20.0), (5.0, 20.0), (5.0, 40.0), (-50.0, 40.0)],
            );
            if is_backward > 0.0 { builder.backward() } else { builder }
        }),
        build_variant("needless-detour", &[-17.1], &[-16.9], |builder, y| {
            add_detour(builder).station("c", (70.0, y))
        }),
        build_variant("needless-detour", &[-2.1], &[-2.0], |builder, y| {
            add_detour(builder).station("c", (-90.0, y)).station("d", (230.0, y));
            builder.edge("c", "d", [(-90.0, y), (70.0, y), (70.0, -50.0), (230.0, -50.0)]).on("rna")
        }),
        build_variant("needless-detour", &[1.0], &[0.0], |builder, contains_source| {
            add_section(
                builder,
                "qc",
                (-20.0, -20.0, 160.0, 50.0),
                &[("a", 0.0, 0.0)][..usize::from(contains_source > 0.0)],
            );
            add_detour(builder)
        }),
        build_variant("needless-detour", &[-30.0], &[-15.0], |builder, y| {
            add_detour(builder).label("text", (60.0, y, 80.0, y + 9.0))
        }),
        // It leaves its section by the side that faces the target, or by the bottom.
        build_variant("needless-detour", &[50.0], &[20.0], |builder, y| {
            add_detour(add_section(builder, "qc", (-20.0, -20.0, 60.0, y), &[("a", 0.0, 0.0)]))
        }),
        build_variant("needless-detour", &[25.0], &[0.0], |builder, x| {
            add_line_edge(
                builder,
                DNA_EDGE,
                &[(0.0, 0.0), (x, 0.0), (x, 30.0), (90.0, 30.0), (90.0, 0.0), (140.0, 0.0)],
            )
        }),
        build_variant("route-clearance", &[59.9], &[60.0], |builder, x| {
            add_antiparallel_edges(builder, "rna", x, 4.0)
        }),
        build_variant("route-clearance", &[11.9], &[12.0], |builder, y| {
            add_antiparallel_edges(builder, "rna", 50.0, y)
        }),
        build_variant("route-clearance", &[88.9], &[89.0], |builder, x| {
            add_line_edge(
                builder.group("qc", (x, 4.0, 200.0, 50.0)),
                DNA_EDGE,
                &[(0.0, 0.0), (100.0, 0.0)],
            )
        }),
    ]
}
