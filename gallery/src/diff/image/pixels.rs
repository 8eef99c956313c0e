//! Counts the differing pixels of two images, and clusters them by connected-component labelling on
//! a tile grid.

use std::collections::BTreeMap;

use kurbo::Rect;
use railcheck_oracle::import::tiny_skia::Pixmap;

/// The side of a tile in px. Changed pixels in 8-connected tiles form one region.
const TILE_SIZE: u32 = 16;

const BYTES_PER_PIXEL: usize = 4;

/// The maximum number of regions. The largest are kept.
pub(in crate::diff) const MAX_REGIONS: usize = 50;

#[derive(Debug, Default, PartialEq)]
pub(super) struct PixelDiff {
    pub changed_count: u32,
    /// The bounding boxes of the clusters, largest first.
    pub regions: Vec<Rect>,
}

/// Compares two images of the same size.
pub(super) fn compare_pixmaps(base: &Pixmap, head: &Pixmap) -> PixelDiff {
    let mut changed_count = 0;
    let mut tiles = BTreeMap::new();
    for (y, (before, after)) in (0_u32..).zip(iter_rows(base).zip(iter_rows(head))) {
        let tile_row_bytes = BYTES_PER_PIXEL * TILE_SIZE as usize;
        for (column, (before, after)) in
            (0..).zip(before.chunks(tile_row_bytes).zip(after.chunks(tile_row_bytes)))
        {
            if before == after {
                continue;
            }
            let pixels = before
                .as_chunks::<BYTES_PER_PIXEL>()
                .0
                .iter()
                .zip(after.as_chunks::<BYTES_PER_PIXEL>().0);
            let mask: u32 = (0..).zip(pixels).map(|(x, (a, b))| u32::from(a != b) << x).sum();
            changed_count += mask.count_ones();
            let [x0, x1] = [mask.trailing_zeros(), mask.ilog2() + 1]
                .map(|x| f64::from(column * TILE_SIZE + x));
            let span = Rect::new(x0, y.into(), x1, (y + 1).into());
            tiles
                .entry((y / TILE_SIZE, column))
                .and_modify(|tile| *tile = span.union(*tile))
                .or_insert(span);
        }
    }
    PixelDiff { changed_count, regions: merge_tiles(tiles) }
}

/// Whether every differing pixel of two images of one size has a neighbour of another colour in
/// both, as an antialiased edge has.
pub(super) fn differ_only_at_edges([base, head]: [&Pixmap; 2]) -> bool {
    let is_edge = |pixmap: &Pixmap, x: u32, y: u32| {
        let adjacent_indices = |index: u32, size: u32| index.saturating_sub(1)..size.min(index + 2);
        itertools::iproduct!(
            adjacent_indices(x, pixmap.width()),
            adjacent_indices(y, pixmap.height())
        )
        .any(|(column, row)| pixmap.pixel(column, row) != pixmap.pixel(x, y))
    };
    let rows = (0..).zip(iter_rows(base).zip(iter_rows(head)));
    rows.filter(|(_, (before, after))| before != after).all(|(y, _)| {
        let mut changed_columns =
            (0..base.width()).filter(|&x| base.pixel(x, y) != head.pixel(x, y));
        changed_columns.all(|x| is_edge(base, x, y) && is_edge(head, x, y))
    })
}

fn iter_rows(pixmap: &Pixmap) -> impl Iterator<Item = &[u8]> {
    pixmap.data().chunks(BYTES_PER_PIXEL * pixmap.width() as usize)
}

/// Merges the boxes of 8-connected `tiles`, keyed by row and column, with a flood fill.
fn merge_tiles(mut tiles: BTreeMap<(u32, u32), Rect>) -> Vec<Rect> {
    let mut regions = Vec::new();
    while let Some((start, mut region)) = tiles.pop_first() {
        let mut stack = vec![start];
        while let Some((row, column)) = stack.pop() {
            let adjacent_indices = |index: u32| index.saturating_sub(1)..=index + 1;
            for neighbor in itertools::iproduct!(adjacent_indices(row), adjacent_indices(column)) {
                if let Some(tile) = tiles.remove(&neighbor) {
                    region = region.union(tile);
                    stack.push(neighbor);
                }
            }
        }
        regions.push(region);
    }
    regions.sort_by(|a, b| b.area().total_cmp(&a.area()));
    regions.truncate(MAX_REGIONS);
    regions
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_pixmap(width: u32, height: u32, set_pixels: &[(u32, u32)]) -> Pixmap {
        let mut pixmap = Pixmap::new(width, height).unwrap();
        for (x, y) in set_pixels {
            pixmap.data_mut()[BYTES_PER_PIXEL * (y * width + x) as usize + 3] = 1;
        }
        pixmap
    }

    #[test]
    fn adjacent_tiles_merge_and_distant_tiles_form_separate_regions() {
        let head = create_pixmap(100, 70, &[(99, 2), (33, 31), (31, 33), (20, 40)]);
        let regions = vec![Rect::new(20.0, 31.0, 34.0, 41.0), Rect::new(99.0, 2.0, 100.0, 3.0)];
        assert_eq!(
            compare_pixmaps(&create_pixmap(100, 70, &[]), &head),
            PixelDiff { changed_count: 4, regions }
        );
    }

    #[test]
    fn isolated_new_pixel_is_not_at_an_edge() {
        let base = create_pixmap(9, 9, &[(2, 2)]);
        assert!(differ_only_at_edges([&base, &create_pixmap(9, 9, &[(2, 2), (3, 2)])]));
        assert!(!differ_only_at_edges([&base, &create_pixmap(9, 9, &[(2, 2), (6, 2)])]));
    }
}
