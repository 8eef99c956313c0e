//! The geometry of basic shapes, paths and viewports.

use kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape, Size, Vec2};
use svgtypes::{Align, AspectRatio, PathSegment, SimplePathSegment};

use crate::svg::css::syntax::{parse_function, unquote};
use crate::svg::document::root_size::parse_view_box;
use crate::svg::document::style::ComputedStyle;
use crate::svg::element::{Element, get_tag};
use crate::svg::error::SvgError;

/// The limit on the absolute value of a coordinate, in user units.
pub(crate) const MAX_COORDINATE: f64 = 1e8;
/// The lowest non-zero magnitude in a path with an arc. Squares of smaller distances underflow.
const MIN_ARC_COORDINATE: f64 = 1e-100;
const MAX_SEGMENTS: usize = 2_000_000;
/// A subpath is closed if its endpoints are nearer than this, in user units.
const MAX_CLOSING_GAP: f64 = 0.5;

pub(crate) fn is_point_in_range(point: Point) -> bool {
    point.x.abs() <= MAX_COORDINATE && point.y.abs() <= MAX_COORDINATE
}

pub(crate) fn build_range_error(element: Element) -> SvgError {
    SvgError::at_element(element, format!("a coordinate exceeds the limit of {MAX_COORDINATE:e}"))
}

/// Builds the outline of a shape element in its user space. Empty if it renders nothing.
pub(crate) fn build_outline(element: Element, style: &ComputedStyle) -> Result<BezPath, SvgError> {
    let parse_attribute = |name| style.parse_length_attribute(element, name);
    let length = |name| parse_attribute(name).unwrap_or(0.0);
    let point = |x, y| Point::new(length(x), length(y));
    let radii = || {
        let [x, y] = ["rx", "ry"].map(|name| parse_attribute(name).filter(|&radius| radius >= 0.0));
        Vec2::new(x.or(y).unwrap_or(0.0), y.or(x).unwrap_or(0.0))
    };
    let ellipse = |radii: Vec2| {
        let center = point("cx", "cy");
        build_rounded_rect(center - radii, (2.0 * radii).to_size(), radii)
    };
    Ok(match get_tag(element) {
        "path" => parse_path_data(element, find_path_data(element, style))?,
        "circle" => ellipse(Vec2::splat(length("r"))),
        "ellipse" => ellipse(radii()),
        "line" => kurbo::Line::new(point("x1", "y1"), point("x2", "y2")).to_path(0.0),
        name @ ("polygon" | "polyline") => {
            let points = svgtypes::PointsParser::from(element.attribute("points").unwrap_or(""));
            // `fuse` stops at the first error, as a browser does; the parser would continue.
            build_polyline(points.fuse().map(Point::from), name == "polygon")
        }
        _ => build_rounded_rect(
            point("x", "y"),
            Size::new(length("width"), length("height")),
            radii(),
        ),
    })
}

pub(crate) fn build_polyline(mut points: impl Iterator<Item = Point>, closed: bool) -> BezPath {
    let start = points.next().map(PathEl::MoveTo);
    let close = (closed && start.is_some()).then_some(PathEl::ClosePath);
    start.into_iter().chain(points.map(PathEl::LineTo)).chain(close).collect()
}

/// Builds a rectangle with elliptical corners.
fn build_rounded_rect(origin: Point, size: Size, radii: Vec2) -> BezPath {
    /// The control point distance of a cubic quarter circle, as a fraction of the radius.
    const KAPPA: f64 = 0.552_284_749_8;
    if size.width <= 0.0 || size.height <= 0.0 {
        return BezPath::new();
    }
    let bounds @ Rect { x0, y0, x1, y1 } = Rect::from_origin_size(origin, size);
    let (x, y) = (radii.x.min(size.width / 2.0), radii.y.min(size.height / 2.0));
    if x <= 0.0 || y <= 0.0 {
        return bounds.to_path(0.0);
    }
    let mut path = BezPath::with_capacity(10);
    path.move_to((x0 + x, y0));
    for corner in [
        [(x1 - x, y0), (x1, y0), (x1, y0 + y)],
        [(x1, y1 - y), (x1, y1), (x1 - x, y1)],
        [(x0 + x, y1), (x0, y1), (x0, y1 - y)],
        [(x0, y0 + y), (x0, y0), (x0 + x, y0)],
    ] {
        let [from, corner, to] = corner.map(Point::from);
        if path.current_position() != Some(from) {
            path.line_to(from);
        }
        path.curve_to(from.lerp(corner, KAPPA), to.lerp(corner, KAPPA), to);
    }
    path.close_path();
    path
}

/// Returns the `d` property of `element`, or else its attribute.
pub(crate) fn find_path_data<'a>(element: Element<'a>, style: &'a ComputedStyle) -> &'a str {
    match style.find_geometry_property("d") {
        Some(value) => parse_function(value).map_or("", |(_, argument)| unquote(argument)),
        None => element.attribute("d").unwrap_or_default(),
    }
}

/// Parses the path `data` of `element` up to its first error, as a browser does.
pub(crate) fn parse_path_data(element: Element, data: &str) -> Result<BezPath, SvgError> {
    if data.contains(['a', 'A'])
        && svgtypes::PathParser::from(data).map_while(Result::ok).any(is_outside_arc_range)
    {
        let message = format!(
            "a path with an arc has a number outside {MIN_ARC_COORDINATE:e} to {MAX_COORDINATE:e}"
        );
        return Err(SvgError::at_element(element, message));
    }
    let mut path = BezPath::new();
    for segment in svgtypes::SimplifyingPathParser::from(data).map_while(Result::ok) {
        match segment {
            SimplePathSegment::MoveTo { x, y } => path.move_to((x, y)),
            SimplePathSegment::LineTo { x, y } => path.line_to((x, y)),
            SimplePathSegment::Quadratic { x1, y1, x, y } => path.quad_to((x1, y1), (x, y)),
            SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
                path.curve_to((x1, y1), (x2, y2), (x, y));
            }
            SimplePathSegment::ClosePath => path.close_path(),
        }
        if !path.elements().last().and_then(PathEl::end_point).is_none_or(is_point_in_range) {
            return Err(build_range_error(element));
        }
        if path.elements().len() > MAX_SEGMENTS {
            return Err(SvgError::at_element(
                element,
                format!("a path exceeds the limit of {MAX_SEGMENTS} segments"),
            ));
        }
    }
    Ok(path)
}

/// The number of cubics that approximate an arc grows with its radius, and an arc between nearly
/// coincident points has no computable centre.
fn is_outside_arc_range(segment: PathSegment) -> bool {
    use PathSegment as Segment;
    let is_tiny = |number: f64| number != 0.0 && number.abs() < MIN_ARC_COORDINATE;
    match segment {
        Segment::EllipticalArc { rx, ry, x, y, .. } => {
            !is_point_in_range((rx, ry).into())
                || !is_point_in_range((x, y).into())
                || is_tiny(x)
                || is_tiny(y)
        }
        Segment::MoveTo { x, y, .. }
        | Segment::LineTo { x, y, .. }
        | Segment::CurveTo { x, y, .. }
        | Segment::SmoothCurveTo { x, y, .. }
        | Segment::Quadratic { x, y, .. }
        | Segment::SmoothQuadratic { x, y, .. } => is_tiny(x) || is_tiny(y),
        Segment::HorizontalLineTo { x: coordinate, .. }
        | Segment::VerticalLineTo { y: coordinate, .. } => is_tiny(coordinate),
        Segment::ClosePath { .. } => false,
    }
}

/// Returns the transform from the user space of `element` to a viewport of `size` at the origin,
/// and the viewport size in that user space.
pub(crate) fn compute_viewport_transform(element: Element, size: Size) -> (Affine, Size) {
    let Some(view) = parse_view_box(element) else { return (Affine::IDENTITY, size) };
    let ratio = element.attribute("preserveAspectRatio").and_then(|value| value.parse().ok());
    let AspectRatio { align, slice, .. } = ratio.unwrap_or_default();
    let (x, y) = (size.width / view.width(), size.height / view.height());
    let (x, y) = match (align, slice) {
        (Align::None, _) => (x, y),
        (_, true) => (x.max(y), x.max(y)),
        (_, false) => (x.min(y), x.min(y)),
    };
    let (align_x, align_y) = match align {
        Align::None | Align::XMinYMin => (0.0, 0.0),
        Align::XMidYMin => (0.5, 0.0),
        Align::XMaxYMin => (1.0, 0.0),
        Align::XMinYMid => (0.0, 0.5),
        Align::XMidYMid => (0.5, 0.5),
        Align::XMaxYMid => (1.0, 0.5),
        Align::XMinYMax => (0.0, 1.0),
        Align::XMidYMax => (0.5, 1.0),
        Align::XMaxYMax => (1.0, 1.0),
    };
    let left = (size.width - view.width() * x) * align_x - view.x0 * x;
    let top = (size.height - view.height() * y) * align_y - view.y0 * y;
    (Affine::new([x, 0.0, 0.0, y, left, top]), view.size())
}

/// Whether every subpath ends where it starts.
pub(crate) fn is_closed(path: &BezPath) -> bool {
    path.subpaths().all(|subpath| {
        let end = |element: Option<&PathEl>| element.and_then(PathEl::end_point);
        let ends = end(subpath.first()).zip(end(subpath.last()));
        ends.is_none_or(|(start, end)| subpath.len() > 2 && start.distance(end) < MAX_CLOSING_GAP)
    })
}

/// Closes each open subpath, as filling does.
pub(crate) fn close_subpaths(path: BezPath) -> BezPath {
    let is_open = |subpath: &[PathEl]| subpath.last() != Some(&PathEl::ClosePath);
    if !path.subpaths().any(is_open) {
        return path;
    }
    let close = |subpath| is_open(subpath).then_some(PathEl::ClosePath);
    path.subpaths().flat_map(|subpath| subpath.iter().copied().chain(close(subpath))).collect()
}

pub(crate) fn is_rect_in_range(bounds: Rect) -> bool {
    is_point_in_range(bounds.origin()) && is_point_in_range((bounds.x1, bounds.y1).into())
}

/// Estimates the number of line segments that flattening `path` produces.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "an estimate, which saturates"
)]
pub(crate) fn estimate_segment_count(path: &BezPath) -> usize {
    let estimate_count = |element: &PathEl| match *element {
        PathEl::QuadTo(control, to) => 1.0 + control.distance(to).sqrt(),
        PathEl::CurveTo(first_index, second, to) => {
            1.0 + (first_index.distance(second) + second.distance(to)).sqrt()
        }
        _ => 1.0,
    };
    path.elements().iter().map(estimate_count).sum::<f64>() as usize
}
