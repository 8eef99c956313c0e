//! The display list: strokes, shapes and text in paint order, each linked to its model element.

use kurbo::{Affine, BezPath, Rect, Shape};

use crate::color::SchemeColors;
use crate::model::{GroupId, LineId, NodeId, Vertex};

/// The margin between the items and a canvas that is fitted to them.
const FITTED_CANVAS_MARGIN_PX: f64 = 10.0;
/// The baseline distances of consecutive lines of one label, in em.
const LINE_HEIGHT_RANGE_EM: std::ops::Range<f64> = 0.9..1.7;

/// Everything visible, in canvas coordinates.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scene {
    /// The background colour, if the diagram sets one.
    pub background: Option<SchemeColors>,
    /// The items, from back to front.
    pub items: Vec<SceneItem>,
}

impl Scene {
    /// Returns the bounding box of all finite items, with a margin of 10 px.
    #[must_use]
    pub fn compute_fitted_canvas(&self) -> Rect {
        let item_bounds = self.items.iter().map(SceneItem::bounds).filter(Rect::is_finite);
        let bounds = item_bounds.reduce(|a, b| a.union(b)).unwrap_or_default();
        bounds.inflate(FITTED_CANVAS_MARGIN_PX, FITTED_CANVAS_MARGIN_PX)
    }
}

/// One stroke, shape or line of text.
#[derive(Debug, Clone, PartialEq)]
pub struct SceneItem {
    /// Its semantic role.
    pub role: Role,
    /// The element that it draws, if known.
    pub owner: Option<ElementRef>,
    /// Its geometry.
    pub geometry: Geometry,
    /// The colour of its stroke, fill or glyphs. A layout has no colours.
    pub colors: Option<SchemeColors>,
    /// How its stroke or outline is painted.
    pub stroke_style: StrokeStyle,
}

/// The properties of a stroke or outline that do not affect its geometry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct StrokeStyle {
    /// Its colour, if it is known.
    pub colors: Option<SchemeColors>,
    /// Whether it is dashed or dotted.
    pub is_dashed: bool,
}

impl SceneItem {
    /// The axis-aligned bounding box, including the stroke width.
    #[must_use]
    pub fn bounds(&self) -> Rect {
        match &self.geometry {
            Geometry::Stroke { path, width } | Geometry::Shape { path, outline_width: width } => {
                path.bounding_box().inflate(width / 2.0, width / 2.0)
            }
            Geometry::Text(text_run) => {
                text_run.transform.transform_rect_bbox(text_run.glyph_bounds)
            }
        }
    }

    /// Whether `next` is the following text line of the same label.
    #[must_use]
    pub fn is_followed_by(&self, next: &Self) -> bool {
        let (Geometry::Text(above), Geometry::Text(below)) = (&self.geometry, &next.geometry)
        else {
            return false;
        };
        let relative_transform = above.transform.inverse() * below.transform;
        let below_bounds = relative_transform.transform_rect_bbox(below.glyph_bounds);
        let line_height_em = relative_transform.translation().y / above.font_size;
        (self.owner, self.role) == (next.owner, next.role)
            && LINE_HEIGHT_RANGE_EM.contains(&line_height_em)
            && below_bounds.x0 < above.glyph_bounds.x1
            && above.glyph_bounds.x0 < below_bounds.x1
    }
}

/// The geometry of a scene item.
#[derive(Debug, Clone, PartialEq)]
pub enum Geometry {
    /// An open path. Dashes count as solid.
    Stroke {
        /// Its centre line.
        path: BezPath,
        /// Its width.
        width: f64,
    },
    /// A closed area.
    Shape {
        /// Its outline.
        path: BezPath,
        /// The width of the stroke on that outline.
        outline_width: f64,
    },
    /// One line of text.
    Text(TextRun),
}

/// One line of text.
#[derive(Debug, Clone, PartialEq)]
pub struct TextRun {
    /// The characters.
    pub text: String,
    /// The font size, in local coordinates.
    pub font_size: f64,
    /// Whether it is bold.
    pub bold: bool,
    /// The bounding box of the glyphs in local coordinates, whose origin is the baseline's start.
    pub glyph_bounds: Rect,
    /// The transform from local to canvas coordinates.
    pub transform: Affine,
    /// The details that are known if railcheck laid out the text itself.
    pub layout: TextLayout,
}

/// The details of a line of text that the SVG reader laid out. Lengths are in local coordinates.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TextLayout {
    /// The bounding box of each visible glyph. Empty if unknown.
    pub glyph_boxes: Vec<Rect>,
    /// The width of the glyphs that a `foreignObject` or an `overflow` clip cuts off. The boxes and
    /// bounds of the run exclude them.
    pub hidden_width: f64,
    /// Whether the preferred font family is unavailable, so that widths differ on a machine that
    /// has it.
    pub font_substituted: bool,
}

impl TextRun {
    /// Iterates over the box of each glyph in local coordinates, or over `glyph_bounds` alone if
    /// those are unknown.
    pub fn iter_glyph_boxes(&self) -> impl Iterator<Item = Rect> + Clone {
        let boxes = &self.layout.glyph_boxes;
        boxes.iter().copied().chain(boxes.is_empty().then_some(self.glyph_bounds))
    }

    /// The mean scale factor from local to canvas coordinates.
    #[must_use]
    pub fn scale(&self) -> f64 {
        self.transform.determinant().abs().sqrt()
    }
}

/// The semantic role of a scene item.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The stroke of an edge or of a metro line.
    Route,
    /// An arrowhead or chevron.
    Arrow,
    /// A node's shape, or a marker of a station or interchange.
    Marker,
    /// Metro only: the bar of an interchange.
    Bar,
    /// Metro only: a file icon.
    Icon,
    /// A group's box.
    GroupBox,
    /// Metro only: a section's number badge.
    Badge,
    /// The legend's box.
    LegendBox,
    /// Text beside its owner: a station's name, an icon's caption, an edge's label.
    Label,
    /// Text that must stay inside its owner's shape, icon, badge or legend box.
    InnerLabel,
    /// A group's title.
    Header,
    /// The diagram's title or caption, or the caption of a group bracket.
    Title,
    /// An item with no graph semantics: swatches, brackets, logos.
    Decoration,
    /// An item whose role was not recognised.
    Unknown,
}

impl Role {
    /// Whether items with this role are text.
    #[must_use]
    pub fn is_text(self) -> bool {
        matches!(self, Self::Label | Self::InnerLabel | Self::Header | Self::Title)
    }
}

/// The model element that a scene item draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ElementRef {
    /// A node.
    Node(NodeId),
    /// A group.
    Group(GroupId),
    /// An edge, as an index into [`Model::edges`](crate::Model::edges).
    Edge(usize),
    /// A metro line, whose strokes its edges share.
    Line(LineId),
    /// The legend.
    Legend,
}

impl From<Vertex> for ElementRef {
    fn from(vertex: Vertex) -> Self {
        match vertex {
            Vertex::Node(node) => Self::Node(node),
            Vertex::Group(group) => Self::Group(group),
        }
    }
}
