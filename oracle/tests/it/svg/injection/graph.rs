//! Clean orthogonal layouts on a grid, with a group around the second column.

use kurbo::{Point, Rect};
use proptest::prelude::*;

const WORDS: [&str; 8] = ["api", "cache", "queue", "store", "auth", "worker", "index", "proxy"];
/// The distance between the first row and the edge that bypasses the group.
pub const BYPASS_OFFSET_PX: f64 = 90.0;
/// The distance between the group's frame and its nodes.
const GROUP_PADDING_PX: f64 = 25.0;
const GROUP_HEADER_PX: f64 = 55.0;

#[derive(Debug, Clone)]
pub struct Labelled {
    pub bounds: Rect,
    pub label: String,
}

#[derive(Debug, Clone)]
pub struct Edge {
    pub points: Vec<Point>,
    /// The centre of its label.
    pub label: Option<Point>,
}

/// `nodes` starts with the first row. `edges` starts with the edge between the first two nodes, the
/// edge between the second and third, and the bypass from the first to the third.
#[derive(Debug, Clone)]
pub struct Graph {
    pub canvas: Rect,
    pub nodes: Vec<Labelled>,
    pub groups: Vec<Labelled>,
    pub edges: Vec<Edge>,
    /// Whether edges are painted over nodes in every style.
    pub has_edges_in_front: bool,
}

pub fn generate_graph() -> impl Strategy<Value = Graph> {
    let grid = (3..=5_u8, 2..=4_u8, 290.0..340.0, 110.0..150.0);
    let node_size = (90.0..130.0, 44.0..60.0);
    (grid, node_size, any::<u32>())
        .prop_map(|(grid, node_size, bits)| build_graph(grid, node_size, bits))
}

/// The bits of `variation` select the words, the edge labels and the edges between rows.
fn build_graph(
    (column_count, row_count, column_pitch, row_pitch): (u8, u8, f64, f64),
    node_size: (f64, f64),
    variation: u32,
) -> Graph {
    let locate = |column: u8, row: u8| {
        let origin = (40.0 + f64::from(column) * column_pitch, 130.0 + f64::from(row) * row_pitch);
        Rect::from_origin_size(origin, node_size)
    };
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for (row, column) in
        (0..row_count).flat_map(|row| (0..column_count).map(move |column| (row, column)))
    {
        let bits = variation.rotate_right(u32::from(row * column_count + column));
        let (source, target) = (locate(column, row), locate(column + 1, row));
        nodes.push(Labelled {
            bounds: source,
            label: WORDS[bits as usize % WORDS.len()].to_owned(),
        });
        if column + 1 == column_count {
            continue;
        }
        let (y, middle_x) = (source.center().y, f64::midpoint(source.x1, target.x0));
        let label = (row == 0 || bits & 1 == 1).then_some(Point::new(middle_x, y - 11.0));
        edges.push(Edge { points: vec![(source.x1, y).into(), (target.x0, y).into()], label });
        if row > 0 && row + 1 < row_count && bits & 2 == 2 && column % 2 == 0 {
            let (below, x) = (locate(column + 1, row + 1), source.center().x);
            let y = f64::midpoint(source.y1, below.y0);
            let points =
                [(x, source.y1), (x, y), (below.center().x, y), (below.center().x, below.y0)];
            edges.push(Edge { points: points.map(Point::from).to_vec(), label: None });
        }
    }
    let [first, third] = [0, 2].map(|column| locate(column, 0));
    let y = first.y0 - BYPASS_OFFSET_PX;
    let [from, to] = [first, third].map(|node| node.center().x);
    let points = [(from, first.y0), (from, y), (to, y), (to, third.y0)].map(Point::from).to_vec();
    edges.insert(2, Edge { points, label: None });
    // Edges around the outer sides show that the routing is orthogonal.
    for (x, offset) in [(first.x0, -25.0), (locate(column_count - 1, 0).x1, 25.0)] {
        let [from, to] = [0, 1].map(|row| locate(0, row).center().y);
        let points = [(x, from), (x + offset, from), (x + offset, to), (x, to)];
        edges.push(Edge { points: points.map(Point::from).to_vec(), label: None });
    }
    let members = locate(1, 0).union(locate(1, row_count - 1));
    let frame = Rect { y0: members.y0 - GROUP_HEADER_PX, ..members.inset(GROUP_PADDING_PX) };
    let last = locate(column_count - 1, row_count - 1);
    Graph {
        canvas: Rect::new(0.0, 0.0, last.x1 + 120.0, last.y1 + 160.0),
        nodes,
        groups: vec![Labelled { bounds: frame, label: "backend".to_owned() }],
        edges,
        has_edges_in_front: false,
    }
}
