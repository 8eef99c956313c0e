//! Text layout. `paragraph` shapes characters, `svg_text` positions them, and `line` holds the
//! result, which the display list measures and the rasteriser draws.

pub(crate) mod line;
pub(crate) mod paragraph;
pub(crate) mod svg_text;
mod text_path;
