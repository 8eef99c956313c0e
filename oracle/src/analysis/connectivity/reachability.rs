//! Compares the connections in the stroke graph with the edges of the expected model.

use std::collections::HashSet;

use itertools::Itertools;
use kurbo::{Point, Rect};
use railcheck_diagram::{LineId, Model, NodeId, NodeKind};

use super::expected_model::get_expected_model;
use super::graph_builder::build_stroke_graph;
use super::stroke_graph::{STORE_COST, StrokeGraph};
use super::traversal::{Connection, Traversal, is_on_rails};
use crate::context::Context;

/// The number of spurious connections that are located. Each takes several searches.
const MAX_LOCATED_COUNT: usize = 200;
/// The size of the box that marks a break in a line.
const BREAK_BOX_SIZE_PX: (f64, f64) = (12.0, 12.0);

/// The differences between the drawn and the expected connectivity.
#[derive(Default)]
pub(crate) struct ConnectivityDiff {
    /// Edges with no drawn path, each with the nearest break in its line, if there is one.
    pub missing: Vec<(Connection, Option<Rect>)>,
    /// Edges whose only drawn path passes through the given station.
    pub indirect: Vec<(Connection, NodeId)>,
    /// Drawn connections that are not edges, each with the location of the join that causes it.
    pub spurious: Vec<(Connection, Option<Rect>)>,
    /// Without an edge list: stations that one of their lines does not reach.
    pub unreached: Vec<(NodeId, LineId)>,
    /// Without an edge list: stations at which one stroke of a line ends and another passes through.
    pub overrun: Vec<(NodeId, LineId)>,
    /// Without an edge list: stroke ends with no continuation.
    pub dangling_ends: Vec<(LineId, Point)>,
}

impl ConnectivityDiff {
    /// Empty if the work budget is exceeded, because a partial search reports drawn edges as missing.
    pub(crate) fn new(context: &Context) -> Self {
        let (model, graph) = (get_expected_model(context), build_stroke_graph(context));
        let diff = if model.edges.is_empty() {
            Self::compare_stations(model, &graph)
        } else {
            Self::compare_edges(context, &graph)
        };
        if context.consume_budget(0) { diff } else { Self::default() }
    }

    fn compare_edges(context: &Context, graph: &StrokeGraph) -> Self {
        let (model, mut traversal) = (get_expected_model(context), Traversal::new(context, graph));
        let (drawn, edges) =
            (traversal.find_drawn_connections(), list_expected_connections(context));
        let mut diff = Self::default();
        let unmatched = edges.iter().filter(|edge| !drawn.contains(&edge.to_undirected()));
        for fan in unmatched.collect_vec().chunk_by(|a, b| (a.from, a.line) == (b.from, b.line)) {
            let reachable = traversal.find_reachable(fan[0].from, fan[0].line);
            for &&edge in fan {
                if let Some(intermediate) = reachable.stations.get(&edge.to) {
                    diff.indirect.extend(intermediate.map(|node| (edge, node)));
                } else {
                    let target = model[edge.to].center();
                    let nearest_break = (reachable.dangling_ends.iter())
                        .min_by(|a, b| a.distance(target).total_cmp(&b.distance(target)))
                        .map(|&position| Rect::from_center_size(position, BREAK_BOX_SIZE_PX));
                    diff.missing.push((edge, nearest_break));
                }
            }
        }
        let expected: HashSet<_> = edges.iter().map(|edge| edge.to_undirected()).collect();
        let is_exempt = |&Connection { from, to, .. }: &Connection| {
            from == to || is_on_rails(model, from) || is_on_rails(model, to)
        };
        let spurious = drawn.difference(&expected).filter(|connection| !is_exempt(connection));
        let with_location = |(index, &connection)| {
            let locate_join = || traversal.locate_spurious_join(connection, &expected);
            (connection, (index < MAX_LOCATED_COUNT).then(locate_join).flatten())
        };
        diff.spurious = spurious.sorted().enumerate().map(with_location).collect();
        diff
    }

    fn compare_stations(model: &Model, graph: &StrokeGraph) -> Self {
        let unreached = (model.nodes.iter().zip((0..).map(NodeId)))
            .filter(|(node, _)| node.kind != NodeKind::Hidden)
            .flat_map(|(node, id)| node.lines.iter().map(move |&line| (id, line)))
            .filter(|key| !graph.station_junctions.contains_key(key));
        let overrun = (graph.junctions.iter())
            .filter(|junction| junction.is_passed_through && junction.is_terminus)
            .filter_map(|junction| Some((junction.station?, junction.line)))
            .filter(|&(node, _)| !is_on_rails(model, node));
        let dangling = graph.junctions.iter().filter(|junction| junction.is_dangling);
        Self {
            unreached: unreached.collect(),
            overrun: overrun.collect(),
            dangling_ends: dangling.map(|junction| (junction.line, junction.position)).collect(),
            ..Self::default()
        }
    }
}

/// Returns the edges of the expected model in sorted order, with hidden stations contracted.
fn list_expected_connections(context: &Context) -> Vec<Connection> {
    let model = get_expected_model(context);
    let edges = model.edges.iter().filter_map(|edge| Some(((edge.from?, edge.line?), edge.to?)));
    let successors = edges.into_group_map();
    let is_hidden = |node: NodeId| model[node].kind == NodeKind::Hidden;
    let mut connections = Vec::new();
    for (&(from, line), targets) in successors.iter().filter(|((from, _), _)| !is_hidden(*from)) {
        let (mut stack, mut visited) = (targets.clone(), HashSet::new());
        while let Some(to) = stack.pop().filter(|_| context.consume_budget(STORE_COST)) {
            if !is_hidden(to) {
                connections.push(Connection { from, line, to });
            } else if visited.insert(to) {
                stack.extend(successors.get(&(to, line)).into_iter().flatten());
            }
        }
    }
    connections.into_iter().sorted_unstable().dedup().collect()
}
