//! Input limits. A map that exceeds one is rejected; each is far above realistic use.

/// The size of a map's source, in MiB.
pub(crate) const MAX_FILE_MIB: usize = 32;
/// Bytes in a map's source.
pub const MAX_FILE_BYTES: usize = MAX_FILE_MIB << 20;
/// Stations in a map.
pub const MAX_STATIONS: usize = 500_000;
/// Edges in a map, counted once for each line.
pub const MAX_EDGES: usize = 1_000_000;
/// Subgraphs in a map.
pub const MAX_SECTIONS: usize = 100_000;
/// Node references, in declarations and as edge endpoints.
pub const MAX_NODE_REFERENCES: usize = 2_000_000;
/// Layers that long edges cross, summed over all edges.
pub const MAX_TOTAL_EDGE_SPAN: usize = 30_000_000;
/// The same sum, counting only the longest of the edges that share a source or a target.
pub const MAX_TOTAL_BUNDLE_SPAN: usize = 1_500_000;
/// Lines in a map.
pub const MAX_LINES: usize = 1_000;
/// Nesting depth of subgraphs.
pub const MAX_NESTING_DEPTH: usize = 32;
/// Characters in an id, a label, a name, a caption or a pattern.
pub const MAX_TEXT_LENGTH: usize = 2_000;
/// `text` directives in a map, and paths in its `output` directives.
pub const MAX_REPEAT_COUNT: usize = 100;
/// Bytes of JSON in an `edits` directive, after decompression.
pub(crate) const MAX_EDITS_BYTES: u64 = 4 << 20;
/// Bytes in a theme file.
pub const MAX_THEME_BYTES: u64 = 64 << 10;
/// Theme files of one map, including those that `extends` names.
pub(crate) const MAX_THEME_FILE_COUNT: usize = 16;
/// Icons beside one station.
pub const MAX_ICONS: usize = 32;
/// The magnitude of a grid column, row or span.
pub const MAX_GRID_INDEX: i32 = 1_000;
/// The value of a `number` directive.
pub(crate) const MAX_SECTION_NUMBER: u32 = 1_000_000;
/// The value of `fold_threshold`, in station columns.
pub(crate) const MAX_FOLD_THRESHOLD: usize = 1_000_000;
/// A spacing or gap, in px.
pub const MAX_SPACING: f64 = 10_000.0;
/// The image's width or height, or a coordinate of the legend, in px.
pub const MAX_CANVAS_SIZE: u32 = 1_000_000;
/// A scale factor. The minimum is its reciprocal.
pub const MAX_SCALE: f64 = 20.0;
/// Diagnostics of each severity that are reported for one file.
pub const MAX_DIAGNOSTICS: usize = 100;
