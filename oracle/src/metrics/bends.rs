//! The bends of strokes.

use std::collections::HashSet;

use itertools::Itertools;
use kurbo::{BezPath, CubicBez, Line, PathSeg, Point, QuadBez};
use railcheck_diagram::geometry::quantise_point;
use railcheck_diagram::{Geometry, Role, SceneItem};

use super::strokes::get_stroke_owner;
use crate::context::Context;

/// A smaller change of direction is not a bend.
const MIN_BEND_DEGREES: f64 = 10.0;
/// Consecutive curves are one turn up to this angle, so that a U-turn is two bends.
const MAX_TURN_DEGREES: f64 = 135.0;
/// A smaller change of direction is rounding error.
const MIN_TURN_DEGREES: f64 = 1.0;
/// Sides of a control polygon are connected if their ends are closer than this.
const MAX_JOIN_GAP_PX: f64 = 0.5;
/// The direction of a shorter side is dominated by rounding error.
const MIN_SIDE_LENGTH_PX: f64 = 0.25;
/// Bends of one line in one grid cell of this size count once.
const BEND_CELL_PX: f64 = 8.0;

/// Yields the position of each bend of `item`; nothing unless it is the stroke of a route.
pub(crate) fn iter_bends(item: &SceneItem) -> impl Iterator<Item = Point> {
    let path = match (item.role, &item.geometry) {
        (Role::Route, Geometry::Stroke { path, .. }) => Some(path),
        _ => None,
    };
    let turns = path.into_iter().flat_map(iter_turns);
    turns.filter(|turn| turn.degrees.abs() > MIN_BEND_DEGREES).map(|turn| turn.chord.midpoint())
}

pub(super) fn count_bends(context: &Context) -> usize {
    let mut bend_keys = HashSet::new();
    for (index, item) in context.scene.items.iter().enumerate() {
        let owner = get_stroke_owner(context, index);
        bend_keys.extend(iter_bends(item).map(|bend| (owner, quantise_point(bend, BEND_CELL_PX))));
    }
    bend_keys.len()
}

/// An interval of a stroke with curvature of one sign. At a sharp corner it is a point.
struct Turn {
    chord: Line,
    degrees: f64,
}

impl Turn {
    fn try_merge(self, next: Self) -> Result<Self, (Self, Self)> {
        let degrees = self.degrees + next.degrees;
        let is_adjacent = self.chord.p1 == next.chord.p0 || self.chord.p1 == next.chord.p1;
        if is_adjacent && self.degrees * next.degrees > 0.0 && degrees.abs() < MAX_TURN_DEGREES {
            Ok(Self { chord: Line::new(self.chord.p0, next.chord.p1), degrees })
        } else {
            Err((self, next))
        }
    }
}

/// Yields the turns between the sides of the control polygon, which has the tangents of `path`.
fn iter_turns(path: &BezPath) -> impl Iterator<Item = Turn> {
    let sides = path.segments().flat_map(|segment| {
        let (points, chord) = match segment {
            PathSeg::Line(Line { p0, p1 }) => (vec![p0, p1], None),
            PathSeg::Quad(QuadBez { p0, p1, p2 }) => (vec![p0, p1, p2], Some(Line::new(p0, p2))),
            PathSeg::Cubic(CubicBez { p0, p1, p2, p3 }) => {
                (vec![p0, p1, p2, p3], Some(Line::new(p0, p3)))
            }
        };
        points.into_iter().tuple_windows().map(move |(from, to)| (Line::new(from, to), chord))
    });
    let to_turn = |((before, curve), (after, next)): ((Line, Option<Line>), (Line, _))| {
        let (incoming, outgoing) = (before.p1 - before.p0, after.p1 - after.p0);
        let degrees = incoming.cross(outgoing).atan2(incoming.dot(outgoing)).to_degrees();
        let chord = curve.filter(|_| curve == next).unwrap_or(Line::new(after.p0, after.p0));
        (before.p1.distance(after.p0) < MAX_JOIN_GAP_PX && degrees.abs() > MIN_TURN_DEGREES)
            .then_some(Turn { chord, degrees })
    };
    let sides = sides.filter(|(side, _)| side.length() > MIN_SIDE_LENGTH_PX);
    sides.tuple_windows().filter_map(to_turn).coalesce(Turn::try_merge)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bend_count_is_independent_of_path_commands() {
        let count = |data| iter_turns(&BezPath::from_svg(data).unwrap()).count();
        assert_eq!(count("M0,0 H90 Q100,0 100,10 V90"), 1);
        assert_eq!(count("M90,0 Q100,0 100,10"), 1);
        assert_eq!(count("M0,0 H90 C95.5,0 100,4.5 100,10 V90"), 1);
        assert_eq!(count("M0,0 H90 Q100,0 100,10 Q100,20 90,20 H0"), 2);
        assert_eq!(count("M0,0 C50,0 50,40 100,40"), 2);
        assert_eq!(count("M0,0 H40 M50,10 V90"), 0);
    }
}
