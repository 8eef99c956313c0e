//! Serialises a metro map's layout as SVG, PNG or HTML.

mod color;
mod html;
mod input;
mod logo;
mod manifest;
mod options;
mod palette;
mod png;
mod svg;
mod theme;

pub use color::{ModeColors, resolve_line_colors};
pub use html::DRIVER_SCRIPT;
pub use input::RenderInput;
pub use logo::{Logo, LogoError};
pub use options::SvgOptions;
