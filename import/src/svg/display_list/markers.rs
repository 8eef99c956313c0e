//! The positions and directions of markers on a path.

use kurbo::{BezPath, PathEl, Point, Vec2};

/// A vertex of a path, with the directions of the adjacent segments.
pub(crate) struct Vertex {
    pub position: Point,
    incoming: Option<Vec2>,
    outgoing: Option<Vec2>,
}

impl Vertex {
    /// Returns the angle of `orient="auto"`, in radians: the bisector of both directions.
    pub fn compute_angle(&self) -> f64 {
        match (self.incoming, self.outgoing) {
            (Some(from), Some(to)) => from.atan2() + from.cross(to).atan2(from.dot(to)) / 2.0,
            (from, to) => from.or(to).map_or(0.0, Vec2::atan2),
        }
    }
}

/// Returns the vertices of `path`. A segment of zero length continues the preceding direction.
pub(crate) fn find_vertices(path: &BezPath) -> Vec<Vertex> {
    let mut vertices: Vec<Vertex> = Vec::with_capacity(path.elements().len());
    let mut start_index = 0;
    for element in path.iter() {
        let points = match element {
            PathEl::MoveTo(position) => {
                start_index = vertices.len();
                vertices.push(Vertex { position, incoming: None, outgoing: None });
                continue;
            }
            PathEl::LineTo(to) => [to; 3],
            PathEl::QuadTo(control, to) => [control, control, to],
            PathEl::CurveTo(first, second, to) => [first, second, to],
            PathEl::ClosePath => {
                [vertices.get(start_index).map_or(Point::ZERO, |start| start.position); 3]
            }
        };
        let Some(previous) = vertices.last_mut() else { continue };
        let (from, [first, second, position]) = (previous.position, points);
        let find_nonzero =
            |vectors: [Vec2; 3]| vectors.into_iter().find(|&vector| vector != Vec2::ZERO);
        previous.outgoing = find_nonzero(points.map(|point| point - from));
        let incoming =
            find_nonzero([second, first, from].map(|point| position - point)).or(previous.incoming);
        let outgoing = vertices[start_index].outgoing.filter(|_| element == PathEl::ClosePath);
        vertices.push(Vertex { position, incoming, outgoing });
    }
    vertices
}
