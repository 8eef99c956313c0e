//! Finds the region outside which two render trees draw the same pixels.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use kurbo::Rect;
use resvg::tiny_skia::Transform;
use resvg::usvg::{self, Group, Node, Paint};

/// The margin around a changed path that antialiasing can reach, in px.
const ANTIALIASING_MARGIN_PX: f64 = 2.0;

/// A path, an image or a compositing group.
struct Leaf<'a> {
    /// The hash of everything that determines its pixels, or `None` if that is not analysed.
    hash: Option<u64>,
    node: &'a Node,
    /// The transform of its parent.
    transform: Transform,
}

impl Leaf<'_> {
    /// Returns the box that it can paint in. This strokes a path, so it is slow.
    fn compute_bounds(&self) -> Rect {
        let (bounds, transform) = match self.node {
            Node::Group(group) => (
                group.layer_bounding_box().map(|bounds| bounds.to_rect()),
                self.transform.pre_concat(group.transform()),
            ),
            node => (node.stroke_bounding_box(), self.transform),
        };
        match bounds.and_then(|bounds| bounds.transform(transform)) {
            Some(rect) => Rect::new(
                rect.left().into(),
                rect.top().into(),
                rect.right().into(),
                rect.bottom().into(),
            ),
            None => Rect::new(0.0, 0.0, u32::MAX.into(), u32::MAX.into()),
        }
    }
}

/// Returns a box in CSS pixels that contains every pixel that differs between the two trees, or
/// `None` if they draw the same.
pub(crate) fn find_changed_region(trees: [&usvg::Tree; 2]) -> Option<Rect> {
    let leaves = trees.map(|tree| {
        let mut leaves = Vec::new();
        collect_leaves(tree.root(), Transform::identity(), &mut leaves);
        leaves
    });
    let mut count_differences = HashMap::<_, isize>::new();
    for (leaves, increment) in leaves.iter().zip([1, -1]) {
        for hash in leaves.iter().filter_map(|leaf| leaf.hash) {
            *count_differences.entry(hash).or_default() += increment;
        }
    }
    let [(base_common, base_changed), (head_common, head_changed)] =
        leaves.each_ref().map(|leaves| {
            let is_common =
                |leaf: &&Leaf| leaf.hash.is_some_and(|hash| count_differences[&hash] == 0);
            leaves.iter().partition::<Vec<_>, _>(is_common)
        });
    let pairs = base_common.into_iter().zip(head_common);
    let reordered = pairs.filter(|(old, new)| old.hash != new.hash).flat_map(<[_; 2]>::from);
    let changed = base_changed.into_iter().chain(head_changed).chain(reordered);
    let bounds = changed.map(Leaf::compute_bounds).reduce(|a, b| a.union(b))?;
    Some(bounds.inflate(ANTIALIASING_MARGIN_PX, ANTIALIASING_MARGIN_PX).expand())
}

fn collect_leaves<'a>(group: &'a Group, transform: Transform, leaves: &mut Vec<Leaf<'a>>) {
    for node in group.children() {
        let child_group = match node {
            Node::Group(child) => Some(&**child),
            Node::Text(text) => Some(text.flattened()),
            Node::Path(_) | Node::Image(_) => None,
        };
        if let Some(child) = child_group.filter(|child| !child.should_isolate()) {
            collect_leaves(child, transform.pre_concat(child.transform()), leaves);
        } else {
            let mut hasher = DefaultHasher::new();
            hash_transform(transform, &mut hasher);
            let hash = hash_node(node, &mut hasher).map(|()| hasher.finish());
            leaves.push(Leaf { hash, node, transform });
        }
    }
}

fn hash_transform(Transform { sx, kx, ky, sy, tx, ty }: Transform, hasher: &mut DefaultHasher) {
    [sx, kx, ky, sy, tx, ty].map(f32::to_bits).hash(hasher);
}

/// Hashes `node`, or returns `None` if it uses an image, a paint server, a mask or a filter.
fn hash_node(node: &Node, hasher: &mut DefaultHasher) -> Option<()> {
    std::mem::discriminant(node).hash(hasher);
    match node {
        Node::Group(group) => hash_group(group, hasher),
        Node::Text(text) => hash_group(text.flattened(), hasher),
        Node::Path(path) => hash_path(path, hasher),
        Node::Image(_) => None,
    }
}

fn hash_group(group: &Group, hasher: &mut DefaultHasher) -> Option<()> {
    if group.mask().is_some() || !group.filters().is_empty() {
        return None;
    }
    hash_transform(group.transform(), hasher);
    (group.opacity().get().to_bits(), group.blend_mode() as u8, group.isolate()).hash(hasher);
    for clip_path in std::iter::successors(group.clip_path(), |clip_path| clip_path.clip_path()) {
        hash_transform(clip_path.transform(), hasher);
        hash_group(clip_path.root(), hasher)?;
    }
    group.children().len().hash(hasher);
    group.children().iter().try_for_each(|child| hash_node(child, hasher))
}

fn hash_path(path: &usvg::Path, hasher: &mut DefaultHasher) -> Option<()> {
    let to_channels = |paint: &Paint| match paint {
        Paint::Color(color) => Some([color.red, color.green, color.blue]),
        _ => None,
    };
    (path.is_visible(), path.paint_order() as u8, path.rendering_mode() as u8).hash(hasher);
    (path.fill().is_some(), path.stroke().is_some()).hash(hasher);
    if let Some(fill) = path.fill() {
        (to_channels(fill.paint())?, fill.opacity().get().to_bits(), fill.rule() as u8)
            .hash(hasher);
    }
    if let Some(stroke) = path.stroke() {
        (to_channels(stroke.paint())?, stroke.linecap() as u8, stroke.linejoin() as u8)
            .hash(hasher);
        let lengths = [
            stroke.opacity().get(),
            stroke.width().get(),
            stroke.miterlimit().get(),
            stroke.dashoffset(),
        ];
        for length in lengths.iter().chain(stroke.dasharray().unwrap_or_default()) {
            length.to_bits().hash(hasher);
        }
    }
    let verbs = path.data().verbs().iter().map(|&verb| verb as u8);
    let points = path.data().points().iter().flat_map(|point| [point.x, point.y]);
    verbs.chain(points.flat_map(f32::to_ne_bytes)).collect::<Vec<_>>().hash(hasher);
    Some(())
}
