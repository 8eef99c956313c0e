//! All four layers applied to an unmodified third-party layout engine: the `layout-rs` crate.
//!
//! Every `.dot` file in `graphs/` is a fixture. Run: `cargo run --example layout_rs`.

use std::error::Error;
use std::fs;

use layout::adt::dag::NodeHandle;
use layout::backends::svg::SVGWriter;
use layout::gv::{DotParser, GraphBuilder};
use layout::std_shapes::shapes::ShapeKind;
use layout::topo::layout::VisualGraph;
use railcheck_oracle::kurbo::{Rect, Size};
use railcheck_oracle::{BuildError, Class, Diagram, Expect, Guard, Layer, Oracle, Phase, Pin};
use railcheck_oracle::{frozen, read_svg};

/// Known defects of the engine. The run fails once one of them is fixed.
const PINS: &[Pin] = &[Pin {
    fixture: "wide-node",
    rule: "marker-cross",
    reason: "a long edge crosses a wide node in the rank that it skips",
}];

/// The engine, as one phase with one postcondition.
const DRAW: Phase<GraphBuilder, (VisualGraph, String)> = Phase {
    name: "draw",
    body: |source| {
        let (mut graph, mut svg) = (source.get(), SVGWriter::new());
        graph.do_it(false, false, false, &mut svg);
        (graph, svg.finalize())
    },
    guards: &[Guard {
        id: "node-resized",
        class: Class::AlwaysOn,
        reason: "A node is sized to fit its label before it is placed.",
        check: |source, (placed, _)| {
            frozen(iter_node_sizes(&source.get()), iter_node_sizes(placed))
        },
    }],
};

fn main() -> Result<(), Box<dyn Error>> {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/graphs"))? {
        let path = entry?.path();
        let mut source = GraphBuilder::new();
        source.visit_graph(&DotParser::new(&fs::read_to_string(&path)?).process()?);

        let (graph, svg) = DRAW.run(&source, &mut Vec::new())?; // Phase guards.
        let (oracle, reference) = (Oracle::new(), build_diagram(&graph)?);
        let mut result = oracle.run(Layer::PLAN, &reference, None); // Routes and layout.
        result.merge(oracle.run(&[Layer::Render], &read_svg(&svg)?, Some(&reference))); // The SVG.

        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Expect::new(&name).pins(PINS).assert(&result.violations, || svg);
        println!("{name}: as expected");
    }
    Ok(())
}

/// Converts the engine's output, in which a long edge is a chain of connector nodes.
fn build_diagram(graph: &VisualGraph) -> Result<Diagram, BuildError> {
    let mut diagram = Diagram::builder();
    for (node, name) in iter_labelled_nodes(graph) {
        diagram.shaped_node(name, &get_bounds(graph, node).to_ellipse());
    }
    for (source, name) in iter_labelled_nodes(graph) {
        for &first in graph.succ(source) {
            let get_successor =
                |&node: &NodeHandle| graph.is_connector(node).then(|| graph.succ(node)[0]);
            let chain: Vec<_> = std::iter::successors(Some(first), get_successor).collect();
            let points = [source].into_iter().chain(chain.iter().copied());
            let target = chain.last().and_then(|&node| get_label(graph, node)).unwrap_or_default();
            diagram.edge(name, target, points.map(|node| get_bounds(graph, node).center()));
        }
    }
    diagram.build()
}

fn iter_labelled_nodes(graph: &VisualGraph) -> impl Iterator<Item = (NodeHandle, &str)> {
    graph.iter_nodes().filter_map(|node| Some((node, get_label(graph, node)?)))
}

fn get_label(graph: &VisualGraph, node: NodeHandle) -> Option<&str> {
    if let ShapeKind::Circle(label) = &graph.element(node).shape { Some(label) } else { None }
}

fn get_bounds(graph: &VisualGraph, node: NodeHandle) -> Rect {
    let (min, max) = graph.pos(node).bbox(false);
    Rect::new(min.x, min.y, max.x, max.y)
}

fn iter_node_sizes(graph: &VisualGraph) -> impl Iterator<Item = (&str, Size)> {
    iter_labelled_nodes(graph).map(|(node, name)| (name, get_bounds(graph, node).size().round()))
}

#[test]
fn every_fixture_is_as_expected() -> Result<(), Box<dyn Error>> {
    main()
}
