//! Converts the output of Graphviz's `-Tjson`, and of `-Tjson0`, which has no drawing operations.

use itertools::Itertools;
use kurbo::{Affine, Point, Rect};
use serde::Deserialize;

use super::document::{self, Document, MAX_NESTING_DEPTH, Mark, Shape};
use super::encoding::JsonRect;
use super::error::ValidationError;
use railcheck_diagram::geometry::{RTree, build_square};
use railcheck_diagram::text;
use railcheck_diagram::text::Font;
use railcheck_diagram::{NodeKind, Role};

const POINTS_PER_INCH: f64 = 72.0;
/// The default `pad`, in points.
const DEFAULT_PAD: f64 = 4.0;
/// The default `fontsize`, in points.
const DEFAULT_FONT_SIZE: f64 = 14.0;
/// The default `penwidth`, in points.
const DEFAULT_PEN_WIDTH: f64 = 1.0;

/// The graph, or one of its subgraphs, nodes or edges. Attributes are strings.
#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Object {
    name: String,
    bb: String,
    pad: String,
    pos: String,
    width: String,
    height: String,
    shape: String,
    style: String,
    cluster: String,
    xdotversion: Option<String>,
    #[serde(rename = "_subgraph_cnt")]
    subgraph_count: usize,
    /// The subgraphs followed by the nodes. Other fields refer to them by index.
    objects: Vec<Object>,
    /// Edge objects in the root graph. In a subgraph, indices into the root's list.
    edges: Vec<EdgeEntry>,
    subgraphs: Vec<usize>,
    nodes: Vec<usize>,
    tail: usize,
    head: usize,
    #[serde(rename = "_draw_")]
    body: Vec<Operation>,
    #[serde(rename = "_ldraw_")]
    label: Vec<Operation>,
    #[serde(rename = "_hdraw_")]
    head_arrow: Vec<Operation>,
    #[serde(rename = "_tdraw_")]
    tail_arrow: Vec<Operation>,
    #[serde(rename = "_hldraw_")]
    head_label: Vec<Operation>,
    #[serde(rename = "_tldraw_")]
    tail_label: Vec<Operation>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an edge, or an edge index")]
enum EdgeEntry {
    Index(#[expect(dead_code, reason = "parsed only to distinguish it from an edge")] usize),
    Edge(Box<Object>),
}

/// One operation of the xdot format.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Operation {
    op: char,
    points: Vec<(f64, f64)>,
    /// An ellipse's centre and radii.
    rect: [f64; 4],
    pt: (f64, f64),
    align: char,
    width: f64,
    size: f64,
    text: String,
    style: String,
}

/// A graph with the transform from its coordinates to those of Graphviz's SVG output.
struct Converter<'a> {
    graph: &'a Object,
    to_canvas: Affine,
}

pub(super) fn convert_layout(graph: &Object) -> Result<Document, ValidationError> {
    let [left, bottom, right, top] = parse_numbers("bb", &graph.bb)?;
    let pad = graph.pad.split(',').filter_map(|inches| inches.trim().parse::<f64>().ok());
    let pad = pad.map(|inches| inches * POINTS_PER_INCH).collect_vec();
    let (pad_x, pad_y) =
        (*pad.first().unwrap_or(&DEFAULT_PAD), *pad.last().unwrap_or(&DEFAULT_PAD));
    // The y axis points up, unless Graphviz was given `-y`.
    let y_sign = (bottom - top).signum();
    let to_canvas = Affine::new([1.0, 0.0, 0.0, y_sign, pad_x - left, pad_y - y_sign * top]);
    let converter = Converter { graph, to_canvas };
    let size = (right - left + 2.0 * pad_x, (top - bottom).abs() + 2.0 * pad_y);
    let mut document = Document {
        canvas: Some(JsonRect([0.0, 0.0, size.0, size.1])),
        marks: converter.convert_operations(&graph.label, Role::Decoration),
        ..Document::default()
    };
    let parent_clusters = converter.find_parent_clusters();
    for (index, object) in graph.objects.iter().enumerate() {
        let parent_cluster =
            parent_clusters[index].map(|cluster| graph.objects[cluster].name.clone());
        if index >= graph.subgraph_count {
            document
                .nodes
                .push(document::Node { group: parent_cluster, ..converter.convert_node(object)? });
        } else if object.is_cluster() {
            document.groups.push(document::Group {
                parent: parent_cluster,
                ..converter.convert_cluster(object)?
            });
        }
    }
    for entry in &graph.edges {
        if let EdgeEntry::Edge(edge) = entry
            && !edge.is_invisible()
        {
            document.edges.push(converter.convert_edge(edge)?);
        }
    }
    Ok(document)
}

/// Parses the first `N` numbers of a comma-separated `list`, such as `0,0,54,36`.
fn parse_numbers<const N: usize>(owner: &str, list: &str) -> Result<[f64; N], ValidationError> {
    let numbers = list.split(',').map(|number| number.trim_end_matches('!').trim().parse().ok());
    let numbers = numbers.take(N).while_some().collect_array();
    numbers.ok_or_else(|| {
        ValidationError::new(owner, format!("`{owner}`: `{list}` is not a list of {N} numbers"))
    })
}

/// Assigns roles to the text of a node without an outline. Any shapes are the cells of a table, and
/// text that is in no cell has no shape that must contain it.
fn assign_table_roles(marks: &mut [Mark]) {
    let cells = marks.iter().filter(|mark| mark.role == Some(Role::Marker)).filter_map(|mark| {
        let corners = mark.points.iter().map(|&[x, y]| Rect::new(x, y, x, y));
        Some((corners.reduce(|a, b| a.union(b))?, ()))
    });
    let cells = RTree::new(cells);
    for mark in marks {
        let center = build_square(mark.bounds.unwrap_or_default().to_rect().center(), 0.0);
        let is_in_cell = cells.near(center).next().is_some();
        mark.role.get_or_insert(if is_in_cell { Role::InnerLabel } else { Role::Label });
    }
}

impl Object {
    /// Only some layout engines give clusters a box.
    fn is_cluster(&self) -> bool {
        let has_cluster_prefix = self.name.to_ascii_lowercase().starts_with("cluster");
        (has_cluster_prefix || self.cluster == "true") && !self.bb.is_empty()
    }

    fn is_invisible(&self) -> bool {
        self.style.contains("invis")
    }
}

impl Converter<'_> {
    /// Returns the index of the innermost enclosing cluster of each object.
    fn find_parent_clusters(&self) -> Vec<Option<usize>> {
        let objects = &self.graph.objects;
        let subgraphs = || objects.iter().enumerate().take(self.graph.subgraph_count);
        let parents: std::collections::HashMap<_, _> = subgraphs()
            .flat_map(|(index, subgraph)| subgraph.subgraphs.iter().map(move |&id| (id, index)))
            .collect();
        let ancestors = |index| {
            let parent = |index: &usize| parents.get(index).copied();
            std::iter::successors(parent(&index), parent).take(MAX_NESTING_DEPTH + 1)
        };
        let mut parent_clusters = vec![None; objects.len()];
        for (index, subgraph) in
            subgraphs().sorted_by_cached_key(|&(index, _)| ancestors(index).count())
        {
            parent_clusters[index] =
                ancestors(index).find(|&ancestor| objects[ancestor].is_cluster());
            for &node in subgraph.nodes.iter().filter(|_| subgraph.is_cluster()) {
                parent_clusters
                    .get_mut(node)
                    .into_iter()
                    .for_each(|parent_cluster| *parent_cluster = Some(index));
            }
        }
        parent_clusters
    }

    fn has_draw_operations(&self) -> bool {
        self.graph.xdotversion.is_some()
    }

    fn convert_cluster(&self, cluster: &Object) -> Result<document::Group, ValidationError> {
        let [x0, y0, x1, y1] = parse_numbers(&cluster.name, &cluster.bb)?;
        let bounds = self.to_canvas.transform_rect_bbox(Rect::new(x0, y0, x1, y1));
        let is_hidden =
            cluster.is_invisible() || self.has_draw_operations() && cluster.body.is_empty();
        Ok(document::Group {
            id: cluster.name.clone(),
            bounds: (!is_hidden).then(|| JsonRect::from_rect(bounds)),
            marks: self.convert_operations(&cluster.label, Role::Decoration),
            ..document::Group::default()
        })
    }

    fn convert_node(&self, node: &Object) -> Result<document::Node, ValidationError> {
        let [x, y] = parse_numbers(&node.name, &node.pos)?;
        let ([width], [height]) =
            (parse_numbers(&node.name, &node.width)?, parse_numbers(&node.name, &node.height)?);
        let size = (width * POINTS_PER_INCH, height * POINTS_PER_INCH);
        let mut marks = self.convert_operations(node.body.iter().chain(&node.label), Role::Marker);
        let is_borderless = matches!(node.shape.as_str(), "plaintext" | "plain" | "none");
        // A node without a size or a label is the idiom for a junction of edges.
        let is_junction = width.min(height) == 0.0 && node.label.is_empty();
        let shape = match node.shape.as_str() {
            _ if self.has_draw_operations() || is_borderless => Shape::None,
            "" | "ellipse" | "oval" | "circle" | "doublecircle" | "point" => Shape::Ellipse,
            _ => Shape::Rect,
        };
        if is_borderless || marks.iter().all(|mark| mark.role != Some(Role::Marker)) {
            assign_table_roles(&mut marks);
        }
        Ok(document::Node {
            id: node.name.clone(),
            label: marks.iter().filter_map(|mark| mark.text.as_ref()).join(" "),
            bounds: Some(JsonRect::from_rect(Rect::from_center_size(
                self.to_canvas * Point::new(x, y),
                size,
            ))),
            kind: if node.is_invisible() || is_junction {
                NodeKind::Hidden
            } else {
                NodeKind::Plain
            },
            shape,
            marks,
            ..document::Node::default()
        })
    }

    fn convert_edge(&self, edge: &Object) -> Result<document::Edge, ValidationError> {
        let get_node_name = |index: usize| match self.graph.objects.get(index) {
            Some(node) => Ok(node.name.clone()),
            None => Err(ValidationError::new(
                "edges",
                format!("edge endpoint {index} is not a node index"),
            )),
        };
        let (from, to) = (get_node_name(edge.tail)?, get_node_name(edge.head)?);
        let mut marks = self.convert_operations(&edge.body, Role::Route);
        for spline in edge.pos.split_terminator(';').filter(|_| !self.has_draw_operations()) {
            let control_points =
                spline.split_whitespace().filter(|token| !token.starts_with(['s', 'e']));
            let to_canvas_point = |[x, y]: [f64; 2]| self.to_canvas * Point::new(x, y);
            let points: Vec<_> = control_points
                .map(|pair| parse_numbers(&from, pair).map(to_canvas_point))
                .try_collect()?;
            let arrows = [("s,", points.first().copied()), ("e,", points.last().copied())];
            marks.push(Mark::from_points(Role::Route, Shape::Curve, points));
            for (prefix, base) in arrows {
                let tip = spline.split_whitespace().find_map(|token| token.strip_prefix(prefix));
                if let Some((base, tip)) = base.zip(tip) {
                    let tip = to_canvas_point(parse_numbers(&from, tip)?);
                    marks.push(Mark::from_points(Role::Arrow, Shape::Polyline, [base, tip]));
                }
            }
        }
        marks.extend(
            self.convert_operations(edge.head_arrow.iter().chain(&edge.tail_arrow), Role::Arrow),
        );
        let labels = edge.label.iter().chain(&edge.head_label).chain(&edge.tail_label);
        marks.extend(self.convert_operations(labels, Role::Decoration));
        Ok(document::Edge { from: Some(from), to: Some(to), marks, ..document::Edge::default() })
    }

    /// Converts xdot `operations` to marks. Shapes get `role`.
    fn convert_operations<'o>(
        &self,
        operations: impl IntoIterator<Item = &'o Operation>,
        role: Role,
    ) -> Vec<Mark> {
        let (mut size, mut width) = (DEFAULT_FONT_SIZE, DEFAULT_PEN_WIDTH);
        let convert_operation = |operation: &Operation| {
            let points = operation.points.iter().map(|&point| self.to_canvas * Point::from(point));
            // Open paths, such as record dividers and the top of a cylinder, are not the node's
            // outline.
            let line_role = if role == Role::Marker { Role::Decoration } else { role };
            let mark = match operation.op {
                'p' | 'P' => Mark::from_points(role, Shape::Polygon, points),
                'L' => Mark::from_points(line_role, Shape::Polyline, points),
                'b' | 'B' if operation.points.first() == operation.points.last() => {
                    Mark::from_points(role, Shape::Curve, points)
                }
                'b' | 'B' => Mark::from_points(line_role, Shape::Curve, points),
                'e' | 'E' => {
                    let [x, y, rx, ry] = operation.rect;
                    let bounds = Rect::new(x - rx, y - ry, x + rx, y + ry);
                    Mark::from_bounds(
                        role,
                        Shape::Ellipse,
                        self.to_canvas.transform_rect_bbox(bounds),
                    )
                }
                'T' => return self.convert_text(operation, size),
                other => {
                    size = if other == 'F' { operation.size } else { size };
                    let width_argument = operation.style.strip_prefix("setlinewidth(");
                    width = width_argument
                        .and_then(|argument| argument.trim_end_matches(')').parse().ok())
                        .unwrap_or(width);
                    return None;
                }
            };
            Some(Mark { width, ..mark })
        };
        operations.into_iter().filter_map(convert_operation).collect()
    }

    /// Converts a text operation. The glyph box is scaled to the width that Graphviz measured.
    fn convert_text(&self, operation: &Operation, size: f64) -> Option<Mark> {
        let glyph_bounds = text::measure_glyph_bounds(&operation.text, Font::SERIF);
        let x_scale = operation.width / text::measure_advance(&operation.text, Font::SERIF);
        let anchor_offset = operation.width
            * ['l', 'c', 'r']
                .iter()
                .zip([0.0, 0.5, 1.0])
                .find(|&(&align, _)| align == operation.align)?
                .1;
        let start = self.to_canvas * Point::new(operation.pt.0 - anchor_offset, operation.pt.1);
        let transform = Affine::scale_non_uniform(x_scale, size).then_translate(start.to_vec2());
        (glyph_bounds.area() > 0.0)
            .then(|| Mark::from_text(&operation.text, transform.transform_rect_bbox(glyph_bounds)))
    }
}
