//! Derived data that built-in and custom rules share.
//!
//! Pass an analysis's `new` to [`Context::shared`](crate::Context::shared), which builds it at
//! most once for each diagram. Geometric predicates are in [`railcheck_diagram::geometry`].
//!
//! | Analysis | Contains |
//! |---|---|
//! | [`EdgePolylines`] | Each edge's route as straight segments |
//! | [`EdgePaths`] | The same from waypoints or from strokes, so also on an SVG, with the arrowheads and the node at each end |
//! | [`NodeShapes`] | The outline of each node |
//! | [`Segments`], [`Corners`] | Indexed segments and right-angle bends, with each shared trunk once |
//! | [`ParallelPairs`] | Axis-aligned segments that are parallel and close together |
//! | [`BoundaryCrossings`] | The points where routes enter or leave the groups of their end nodes |
//! | [`Adjacency`] | Each node's successors and predecessors |
//! | [`TextIndex`], [`FillIndex`], [`ShapeIndex`] | Indexed texts, filled shapes, and each element's solid shapes |
//!
//! ```
//! use railcheck_oracle::analysis::EdgePolylines;
//! use railcheck_oracle::{Diagram, Layer, Oracle, Rule};
//!
//! const MANY_BENDS: Rule = Rule::new("many-bends", "An edge bends twice.", |context, findings| {
//!     for polyline in context.charge_lookups(context.shared(EdgePolylines::new).iter()) {
//!         if polyline.segments.len() > 2 {
//!             findings.push(polyline.build_finding(context, polyline.bounds(), "bends twice"));
//!         }
//!     }
//! });
//!
//! let diagram = Diagram::builder()
//!     .node("api", (0.0, 0.0, 60.0, 30.0))
//!     .node("db", (120.0, 60.0, 180.0, 90.0))
//!     .edge("api", "db", [(60.0, 15.0), (90.0, 15.0), (90.0, 75.0), (120.0, 75.0)])
//!     .build()?;
//! let result = Oracle::new().with_rule(MANY_BENDS).run(&[Layer::Layout], &diagram, None);
//! assert_eq!(result.violations[0].rule, "many-bends");
//! # Ok::<(), railcheck_oracle::BuildError>(())
//! ```

mod adjacency;
mod boundary_crossings;
pub(crate) mod connectivity;
pub(crate) mod contrast;
mod corners;
pub(crate) mod cycles;
pub(crate) mod edge_labels;
mod edge_paths;
pub(crate) mod grading;
pub(crate) mod graph_match;
mod naming;
mod node_shapes;
pub(crate) mod path_overlaps;
mod polylines;
pub(crate) mod routing_style;
mod scene_index;
mod segments;
mod stroke_tracing;
pub(crate) mod swimlanes;
pub(crate) mod visibility;

pub use adjacency::Adjacency;
pub use boundary_crossings::{BoundaryCrossing, BoundaryCrossings};
pub use corners::{Corner, Corners};
pub use edge_paths::{EdgePath, EdgePaths, PathEnd};
pub use naming::{describe_element, describe_item, identify_item};
pub use node_shapes::NodeShapes;
pub use polylines::{EdgePolyline, EdgePolylines, Stub};
pub use scene_index::{ElementShapes, FillIndex, LazyPolygon, ShapeIndex, TextIndex, iter_texts};
pub use segments::{ParallelPair, ParallelPairs, Segment, Segments};
