//! Writes a graph as SVG without roles, in the styles that people and programs use.

use std::fmt::Write;

use itertools::Itertools;
use kurbo::{Affine, Point, Rect};
use proptest::prelude::*;
use proptest::sample::select;

use super::graph::{Edge, Graph, Labelled};

const ARROWHEAD_LENGTH_PX: f64 = 8.0;

#[derive(Debug, Clone, Copy, PartialEq)]
enum NodeShape {
    Rectangle,
    Rounded,
    Shadowed,
    Ellipse,
    TranslatedPath,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Arrowhead {
    Marker,
    Polygon,
    Chevron,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum PaintOrder {
    EdgesFirst,
    NodesFirst,
    NodeTextLast,
}

#[derive(Debug, Clone)]
pub struct Style {
    node_shape: NodeShape,
    arrowhead: Arrowhead,
    paint_order: PaintOrder,
    uses_polylines: bool,
    is_dark: bool,
    font: (&'static str, u8),
    scale: f64,
}

impl Style {
    pub fn transform_rect(&self, bounds: Rect) -> Rect {
        Affine::scale(self.scale).transform_rect_bbox(bounds)
    }
}

pub fn generate_style() -> impl Strategy<Value = Style> {
    use NodeShape::{Ellipse, Rectangle, Rounded, Shadowed, TranslatedPath};
    let fields = (
        select(&[Rectangle, Rounded, Shadowed, Ellipse, TranslatedPath][..]),
        select(&[Arrowhead::Marker, Arrowhead::Polygon, Arrowhead::Chevron][..]),
        select(&[PaintOrder::EdgesFirst, PaintOrder::NodesFirst, PaintOrder::NodeTextLast][..]),
        any::<[bool; 2]>(),
        (select(&["Arial", "Times", "Courier"][..]), 11..=14_u8),
        select(&[1.0, 1.0, 1.25][..]),
    );
    fields.prop_map(
        |(node_shape, arrowhead, paint_order, [uses_polylines, is_dark], font, scale)| Style {
            node_shape,
            arrowhead,
            paint_order,
            uses_polylines,
            is_dark,
            font,
            scale,
        },
    )
}

pub fn write_svg(graph: &Graph, style: &Style) -> String {
    let [page, frame, fill, ink] = if style.is_dark {
        ["#111", "#222", "#334", "#eee"]
    } else {
        ["#fff", "#f2f2f2", "#def", "#222"]
    };
    let groups = graph.groups.iter().map(|Labelled { bounds, label }| {
        let title =
            format!(r#"<text x="{}" y="{}">{label}</text>"#, bounds.x0 + 8.0, bounds.y0 + 18.0);
        write_rect(*bounds, r#"class="frame""#) + &title
    });
    let shapes = graph.nodes.iter().map(|node| write_shape(node.bounds, style.node_shape));
    let texts = graph.nodes.iter().map(|node| write_text(&node.label, node.bounds.center()));
    let edges = graph.edges.iter().map(|edge| write_edge(edge, style));
    let body = match style.paint_order {
        PaintOrder::EdgesFirst if !graph.has_edges_in_front => {
            edges.chain(shapes.interleave(texts)).join("\n")
        }
        PaintOrder::NodeTextLast => shapes.chain(edges).chain(texts).join("\n"),
        _ => shapes.interleave(texts).chain(edges).join("\n"),
    };
    let (canvas, (family, size)) = (style.transform_rect(graph.canvas), style.font);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" font-family="{family}" font-size="{size}" fill="{ink}">
<style>.frame {{ fill: {frame}; stroke: {ink} }} .shape {{ fill: {fill}; stroke: {ink} }} .line {{ fill: none; stroke: {ink} }}</style>
<marker id="head" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>
<rect width="100%" height="100%" fill="{page}"/><g transform="scale({})">{}
{body}</g></svg>"#,
        canvas.width(),
        canvas.height(),
        style.scale,
        groups.format("\n"),
    )
}

fn write_rect(bounds: Rect, attributes: &str) -> String {
    let (Rect { x0, y0, .. }, width, height) = (bounds, bounds.width(), bounds.height());
    format!(r#"<rect x="{x0}" y="{y0}" width="{width}" height="{height}" {attributes}/>"#)
}

fn write_text(text: &str, Point { x, y }: Point) -> String {
    format!(r#"<text x="{x}" y="{y}" dy="0.3em" text-anchor="middle">{text}</text>"#)
}

fn write_shape(bounds: Rect, shape: NodeShape) -> String {
    let (Point { x, y }, [rx, ry]) =
        (bounds.center(), [bounds.width() / 2.0, bounds.height() / 2.0]);
    match shape {
        NodeShape::Rectangle => write_rect(bounds, r#"class="shape""#),
        NodeShape::Rounded => write_rect(bounds, r#"class="shape" rx="8""#),
        NodeShape::Shadowed => {
            let shadow = write_rect(bounds + kurbo::Vec2::new(3.0, 3.0), r#"opacity="0.2""#);
            shadow + &write_rect(bounds, r#"class="shape""#)
        }
        NodeShape::Ellipse => {
            format!(r#"<ellipse cx="{x}" cy="{y}" rx="{rx}" ry="{ry}" class="shape"/>"#)
        }
        NodeShape::TranslatedPath => format!(
            r#"<g transform="translate({x} {y})"><path d="M-{rx} -{ry}H{rx}V{ry}H-{rx}z" class="shape"/></g>"#
        ),
    }
}

fn write_edge(edge: &Edge, style: &Style) -> String {
    let format_points =
        |points: &[Point]| points.iter().map(|Point { x, y }| format!("{x},{y}")).join(" ");
    let mut points = edge.points.clone();
    let [.., previous, tip] = &mut points[..] else { panic!("an edge has at least two points") };
    let shaft = (*tip - *previous).normalize() * ARROWHEAD_LENGTH_PX;
    let barbs = format_points(&[
        *tip - shaft + shaft.turn_90() / 2.0,
        *tip,
        *tip - shaft - shaft.turn_90() / 2.0,
    ]);
    let (marker, arrowhead) = match style.arrowhead {
        Arrowhead::Marker => (r#"marker-end="url(#head)""#, String::new()),
        Arrowhead::Chevron => ("", format!(r#"<path d="M{barbs}" class="line"/>"#)),
        Arrowhead::Polygon => {
            *tip -= shaft;
            ("", format!(r#"<polygon points="{barbs}"/>"#))
        }
    };
    let start = if style.uses_polylines { r#"polyline points=""# } else { r#"path d="M"# };
    let mut svg = String::new();
    write!(svg, r#"<{start}{}" class="line" {marker}/>{arrowhead}"#, format_points(&points))
        .unwrap();
    svg.extend(edge.label.map(|center| write_text("reads", center)));
    svg
}
