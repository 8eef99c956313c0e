//! The defects that an image can show, each as a change to a clean graph.

use kurbo::{Point, Rect, Vec2};

use super::graph::{BYPASS_OFFSET_PX, Edge, Graph, Labelled};

pub struct Defect {
    pub name: &'static str,
    /// The rules of which one must report it.
    pub rules: &'static [&'static str],
    /// Changes the graph, and returns the area of the defect.
    pub inject: fn(&mut Graph) -> Rect,
}

/// The index of the edge that bypasses the group.
const BYPASS: usize = 2;

fn build_site(center: Point) -> Rect {
    Rect::from_center_size(center, (30.0, 30.0))
}

/// Moves the horizontal segment of the bypass to `y` while it passes the second node.
fn divert_bypass(graph: &mut Graph, y: f64) -> Rect {
    let (node, points) = (graph.nodes[1].bounds, &mut graph.edges[BYPASS].points);
    let (left, right, top) = (node.x0 - 45.0, node.x1 + 45.0, points[1].y);
    points.splice(2..2, [(left, top), (left, y), (right, y), (right, top)].map(Point::from));
    build_site((node.center().x, y).into())
}

fn move_first_edge_end(graph: &mut Graph, offset: f64) -> Rect {
    graph.edges[0].points[1].x += offset;
    build_site(graph.edges[0].points[1])
}

fn move_second_label(graph: &mut Graph, center: impl Into<Point>) -> Rect {
    build_site(*graph.edges[1].label.insert(center.into()))
}

pub const DEFECTS: &[Defect] = &[
    Defect {
        name: "edge through a node",
        rules: &["marker-cross"],
        inject: |graph| divert_bypass(graph, graph.nodes[1].bounds.y0 + 10.0),
    },
    Defect {
        name: "edge along an outline",
        rules: &["route-clearance"],
        inject: |graph| divert_bypass(graph, graph.groups[0].bounds.y0),
    },
    Defect {
        name: "edge through a foreign group",
        rules: &["route-through-section"],
        inject: |graph| divert_bypass(graph, graph.nodes[1].bounds.y0 - 20.0),
    },
    Defect {
        name: "jog",
        rules: &["short-segment"],
        inject: |graph| {
            let site = divert_bypass(graph, graph.nodes[1].bounds.y0 - BYPASS_OFFSET_PX + 2.0);
            site.inflate(100.0, 0.0)
        },
    },
    Defect {
        name: "edge ends short",
        rules: &["hanging-route"],
        inject: |graph| move_first_edge_end(graph, -19.0),
    },
    Defect {
        name: "edge ends inside its node",
        rules: &["endpoint-inside-node", "arrowhead-overlap"],
        inject: |graph| move_first_edge_end(graph, 18.0),
    },
    Defect {
        name: "edge ends at nothing",
        rules: &["hanging-route"],
        inject: |graph| {
            let end = &mut graph.edges[BYPASS].points[3];
            end.y -= 70.0;
            build_site(*end)
        },
    },
    Defect {
        name: "edge through its own node",
        rules: &["edge-through-own-node", "port-direction"],
        inject: |graph| {
            (graph.edges[BYPASS].points[0].y, graph.has_edges_in_front) =
                (graph.nodes[0].bounds.y1, true);
            graph.nodes[0].bounds
        },
    },
    Defect {
        name: "edges share a path",
        rules: &["lines-merged"],
        inject: |graph| {
            let (y, [from, to]) =
                (graph.edges[BYPASS].points[1].y, [1, 2].map(|node| graph.nodes[node].bounds));
            let (left, right) = (from.x1 - 20.0, to.x0 + 20.0);
            let points = [(left, from.y0), (left, y), (right, y), (right, to.y0)];
            graph.edges.push(Edge { points: points.map(Point::from).to_vec(), label: None });
            Rect::new(left, y - 5.0, right, y + 5.0)
        },
    },
    Defect {
        name: "edge retraces itself",
        rules: &["backtrack"],
        inject: |graph| {
            let points = &mut graph.edges[BYPASS].points;
            points.insert(2, points[2] + Vec2::new(70.0, 0.0));
            build_site(points[2]).inflate(30.0, 0.0)
        },
    },
    Defect {
        name: "slanted segment",
        rules: &["non-orthogonal-segment"],
        inject: |graph| {
            let points = &mut graph.edges[BYPASS].points;
            points[1].x += 35.0;
            Rect::from_points(points[0], points[1])
        },
    },
    Defect {
        name: "label far from its edge",
        rules: &["label-detached"],
        inject: |graph| move_second_label(graph, (graph.canvas.x1 - 60.0, graph.canvas.y1 - 30.0)),
    },
    Defect {
        name: "label on an outline",
        rules: &["label-on-border", "label-overlap", "label-hidden"],
        inject: |graph| move_second_label(graph, graph.edges[1].points[1] + Vec2::new(2.0, -11.0)),
    },
    Defect {
        name: "edge through a label",
        rules: &["label-strike"],
        inject: |graph| {
            move_second_label(graph, graph.edges[1].points[0].midpoint(graph.edges[1].points[1]))
        },
    },
    Defect {
        name: "node outside its group",
        rules: &["station-outside-section", "node-in-foreign-group"],
        inject: |graph| {
            let frame = &mut graph.groups[0].bounds;
            frame.y1 -= 40.0;
            build_site((frame.center().x, frame.y1).into())
        },
    },
    Defect {
        name: "nodes overlap",
        rules: &["node-overlap"],
        inject: |graph| {
            let last = graph.nodes[graph.nodes.len() - 1].bounds;
            let bounds = last + Vec2::new(20.0, last.height() - 12.0);
            graph.nodes.push(Labelled { bounds, label: "replica".to_owned() });
            last.intersect(bounds)
        },
    },
    Defect {
        name: "text overflows its node",
        rules: &["text-overflow"],
        inject: |graph| {
            "asynchronous replication queue manager".clone_into(&mut graph.nodes[2].label);
            graph.nodes[2].bounds
        },
    },
    Defect {
        name: "node outside the canvas",
        rules: &["clipped"],
        inject: |graph| {
            let last = graph.nodes[graph.nodes.len() - 1].bounds;
            graph.canvas.x1 = last.center().x;
            last
        },
    },
];
