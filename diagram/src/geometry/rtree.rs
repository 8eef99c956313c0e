//! A static R-tree for bounding-box queries.

use kurbo::Rect;

use crate::direction::Side;

/// Items indexed by their bounding boxes.
///
/// ```
/// use kurbo::Rect;
/// use railcheck_diagram::geometry::RTree;
///
/// let square = |x| Rect::new(x, 0.0, x + 10.0, 10.0);
/// let index = RTree::new([(square(0.0), 'a'), (square(12.0), 'b'), (square(90.0), 'c')]);
/// assert_eq!(index.near(square(85.0)).count(), 1);
/// assert_eq!(index.pairs(2.0).map(|[a, b]| (*a.1, *b.1)).collect::<Vec<_>>(), [('a', 'b')]);
/// ```
#[derive(Debug)]
pub struct RTree<T> {
    items: Vec<(Rect, T)>,
    /// A packed R-tree in pre-order, so that a query needs no stack.
    tree: Vec<TreeNode>,
}

#[derive(Debug, Clone, Copy)]
struct TreeNode {
    bounds: Rect,
    content: NodeContent,
}

#[derive(Debug, Clone, Copy)]
enum NodeContent {
    /// A leaf, with the index of its item.
    Leaf(usize),
    /// A branch, with the number of its descendants, which follow it.
    Branch(usize),
}

/// The largest item count for which a linear scan is faster than a further split.
const MAX_LEAF_COUNT: usize = 12;

impl<T> RTree<T> {
    /// Indexes the items whose bounds are finite.
    pub fn new(items: impl IntoIterator<Item = (Rect, T)>) -> Self {
        let items: Vec<_> = items.into_iter().filter(|(bounds, _)| bounds.is_finite()).collect();
        let mut entries: Vec<_> = items.iter().map(|(bounds, _)| bounds.abs()).zip(0..).collect();
        let mut tree = Vec::with_capacity(entries.len() + entries.len() / 3 + 1);
        build_subtree(&mut entries, &mut tree);
        Self { items, tree }
    }

    /// Every item, in insertion order.
    pub fn iter(&self) -> impl Iterator<Item = (Rect, &T)> {
        (0..self.items.len()).map(|index| self.get_item(index))
    }

    /// The items whose bounds intersect `query`, boundary included.
    pub fn near(&self, query: Rect) -> impl Iterator<Item = (Rect, &T)> {
        self.near_indices(query).map(|index| self.get_item(index))
    }

    /// Each pair of items that are at most `margin` apart on both axes, the earlier one first.
    pub fn pairs(&self, margin: f64) -> impl Iterator<Item = [(Rect, &T); 2]> {
        self.items.iter().enumerate().flat_map(move |(first, (bounds, _))| {
            self.near_indices(bounds.abs().inflate(margin, margin))
                .filter(move |&second| first < second)
                .map(move |second| [self.get_item(first), self.get_item(second)])
        })
    }

    /// Like [`near`](Self::near), but yields indices into [`iter`](Self::iter).
    pub fn near_indices(&self, query: Rect) -> impl Iterator<Item = usize> {
        let (query, mut cursor) = (query.abs(), 0);
        std::iter::from_fn(move || {
            loop {
                let node = self.tree.get(cursor)?;
                cursor += 1;
                match (node.content, node.bounds.overlaps(query)) {
                    (NodeContent::Leaf(index), true) => return Some(index),
                    (NodeContent::Branch(count), false) => cursor += count,
                    _ => {}
                }
            }
        })
    }

    fn get_item(&self, index: usize) -> (Rect, &T) {
        (self.items[index].0, &self.items[index].1)
    }
}

/// Appends the subtree of `entries` to `tree`. It splits at the median of the side with the largest
/// spread, not of the centres, so that long segments do not enlarge the branches of short ones.
fn build_subtree(entries: &mut [(Rect, usize)], tree: &mut Vec<TreeNode>) {
    let Some(&(first, _)) = entries.first() else { return };
    let (outer, inner) = entries.iter().fold((first, first), |(outer, inner), &(bounds, _)| {
        let (x0, y0) = (inner.x0.max(bounds.x0), inner.y0.max(bounds.y0));
        (outer.union(bounds), Rect::new(x0, y0, inner.x1.min(bounds.x1), inner.y1.min(bounds.y1)))
    });
    let branch_index = tree.len();
    tree.push(TreeNode { bounds: outer, content: NodeContent::Branch(0) });
    if entries.len() <= MAX_LEAF_COUNT {
        entries.sort_unstable_by_key(|&(_, index)| index);
        tree.extend(
            entries
                .iter()
                .map(|&(bounds, index)| TreeNode { bounds, content: NodeContent::Leaf(index) }),
        );
    } else {
        let spread = |side: Side| (side.coordinate_in(outer) - side.coordinate_in(inner)).abs();
        let max_by_spread = |a, b| if spread(b) > spread(a) { b } else { a };
        let (side, median_index) =
            (Side::ALL.into_iter().fold(Side::Left, max_by_spread), entries.len() / 2);
        entries.select_nth_unstable_by(median_index, |a, b| {
            side.coordinate_in(a.0).total_cmp(&side.coordinate_in(b.0)).then(a.1.cmp(&b.1))
        });
        let (lower_half, upper_half) = entries.split_at_mut(median_index);
        build_subtree(lower_half, tree);
        build_subtree(upper_half, tree);
    }
    tree[branch_index].content = NodeContent::Branch(tree.len() - branch_index - 1);
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn query_matches_a_linear_scan() {
        // Points, squares and long thin rectangles, some with a negative height.
        let make_rect = |n: u32| {
            let [x, y] = [n * 37 % 101, n * 53 % 89].map(f64::from);
            let [width, height] = [n * n % 7 * (n % 11), n % 4].map(f64::from);
            Rect::new(x, y, x + width, y + height - 1.0)
        };
        for item_count in [0, 1, 12, 13, 300] {
            let tree = RTree::new((0..item_count).map(|n| (make_rect(n), n)));
            for query in (300..400).map(make_rect) {
                let expected =
                    (0..item_count).filter(|&n| make_rect(n).abs().overlaps(query.abs()));
                let actual = tree.near(query).map(|(_, &n)| n).sorted();
                assert_eq!(actual.collect_vec(), expected.collect_vec());
            }
        }
    }
}
