//! A route: a polyline with rounded corners.

use kurbo::{BezPath, Point};

/// A vertex of a route.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Waypoint {
    /// The position of the corner before rounding.
    pub position: Point,
    /// The requested corner radius in px; 0 at an endpoint or a sharp corner.
    pub radius: f64,
}

/// The waypoints of an edge, from its source to its target.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Route(pub Vec<Waypoint>);

impl Route {
    /// A route with sharp corners.
    pub fn polyline(points: impl IntoIterator<Item = impl Into<Point>>) -> Self {
        Self(
            points
                .into_iter()
                .map(|point| Waypoint { position: point.into(), radius: 0.0 })
                .collect(),
        )
    }

    /// The segments between consecutive waypoints.
    pub fn segments(&self) -> impl Iterator<Item = kurbo::Line> + '_ {
        self.0.windows(2).map(|pair| kurbo::Line::new(pair[0].position, pair[1].position))
    }

    /// Returns the distance from waypoint `index` to the tangent points of its requested radius.
    #[must_use]
    pub fn compute_tangent_length(&self, index: usize) -> f64 {
        let Some([previous, corner, next]) =
            self.0.get(index.wrapping_sub(1)..).and_then(<[_]>::first_chunk)
        else {
            return 0.0;
        };
        let (incoming, outgoing) =
            (corner.position - previous.position, next.position - corner.position);
        // tan(angle / 2) without trigonometric functions, whose rounding depends on the platform.
        let tangent = incoming.cross(outgoing).abs()
            / (incoming.hypot() * outgoing.hypot() + incoming.dot(outgoing));
        if tangent.is_finite() { corner.radius * tangent } else { 0.0 }
    }

    /// Returns the effective radius at waypoint `index`. If a segment is shorter than the tangent
    /// lengths at its ends, both radii shrink by the same factor.
    #[must_use]
    pub fn compute_effective_radius(&self, index: usize) -> f64 {
        if self.compute_tangent_length(index) > 0.0 {
            self.0[index].radius * self.compute_shrink_factor(index)
        } else {
            0.0
        }
    }

    /// Returns the fraction of the tangent length at interior waypoint `index` that fits.
    fn compute_shrink_factor(&self, index: usize) -> f64 {
        let fit_ratio = |neighbor: usize| {
            self.0[index].position.distance(self.0[neighbor].position)
                / (self.compute_tangent_length(index) + self.compute_tangent_length(neighbor))
        };
        fit_ratio(index - 1).min(fit_ratio(index + 1)).min(1.0)
    }

    /// The route as a path, with a quadratic Bézier curve at each rounded corner.
    #[must_use]
    pub fn to_path(&self) -> BezPath {
        let mut path = BezPath::new();
        for (index, &Waypoint { position, .. }) in self.0.iter().enumerate() {
            if index == 0 {
                path.move_to(position);
            } else if self.compute_tangent_length(index) > 0.0 {
                let tangent_length =
                    self.compute_tangent_length(index) * self.compute_shrink_factor(index);
                let tangent_point = |neighbor: usize| {
                    position + (self.0[neighbor].position - position).normalize() * tangent_length
                };
                path.line_to(tangent_point(index - 1));
                path.quad_to(position, tangent_point(index + 1));
            } else {
                path.line_to(position);
            }
        }
        path
    }
}
