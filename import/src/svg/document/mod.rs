//! The parsed XML with its style sheet, embedded fonts and work budget.

pub(crate) mod fonts;
pub(crate) mod html_defaults;
pub(crate) mod root_size;
pub(crate) mod style;
pub(crate) mod text_style;
mod transform_style;
mod xml;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};

use kurbo::Affine;
use railcheck_diagram::budget::WorkBudget;
use railcheck_diagram::{Limitation, SourceDefect};

use crate::svg::css::sheet::{SheetSource, StyleSheet};
use crate::svg::css::syntax::parse_url;
use crate::svg::document::fonts::{Fonts, decode_font_faces};
use crate::svg::document::root_size::compute_image_size;
use crate::svg::document::xml::parse_xml;
use crate::svg::element::{Element, get_tag};
use crate::svg::error::SvgError;
use crate::svg::limits::{MAX_WORK_STEPS, MAX_XML_NODES, Trust, check_depth, check_size};

/// The values of an element that depend on geometry. The display list computes them, and the
/// rasteriser reuses them.
#[derive(Clone, Copy, Default)]
pub(crate) struct UsedValues {
    pub transform: Option<Affine>,
    pub stroke_width: Option<f64>,
}

pub(crate) struct Document<'a> {
    pub root: Element<'a>,
    pub sheet: StyleSheet<'a>,
    pub fonts: Fonts<'a>,
    pub budget: WorkBudget,
    pub limitations: RefCell<BTreeSet<Limitation>>,
    pub source_defects: RefCell<Vec<SourceDefect>>,
    pub used_values: RefCell<HashMap<roxmltree::NodeId, UsedValues>>,
    ids: OnceCell<HashMap<&'a str, Element<'a>>>,
}

impl<'a> Document<'a> {
    /// Parses `svg` and passes the document, which borrows from local buffers, to `callback`.
    pub fn open<T>(
        svg: &str,
        trust: Trust,
        callback: impl FnOnce(&Document) -> Result<T, SvgError>,
    ) -> Result<T, SvgError> {
        let (mut node_limit, mut step_limit) = (u32::MAX, usize::MAX);
        if trust == Trust::Untrusted {
            check_size(svg)?;
            (node_limit, step_limit) = (MAX_XML_NODES, MAX_WORK_STEPS);
        }
        let repaired;
        let xml = match parse_xml(svg, node_limit) {
            // Mermaid's `render` serialises labels as HTML, which is not well-formed XML.
            Err(_) if svg.contains("<foreignObject") => {
                repaired = svg.replace("<br>", "<br/>").replace("&nbsp;", "&#160;");
                parse_xml(&repaired, node_limit)?
            }
            parsed => parsed?,
        };
        let root = xml.root_element();
        if get_tag(root) != "svg" {
            return Err(SvgError::at_element(
                root,
                format!("not an SVG: the root is <{}>", get_tag(root)),
            ));
        }
        check_depth(root)?;
        let sources = collect_sheet_sources(root);
        let sheet = StyleSheet::parse(&sources, compute_image_size(root));
        let limitations = sheet
            .unsupported_features
            .iter()
            .copied()
            .map(Limitation::UnsupportedFeature)
            .collect();
        let embedded = decode_font_faces(&sheet.font_faces);
        let fonts = Fonts::new(&embedded);
        let budget = WorkBudget::new(step_limit);
        callback(&Document {
            root,
            sheet,
            fonts,
            budget,
            limitations: RefCell::new(limitations),
            source_defects: RefCell::default(),
            used_values: RefCell::default(),
            ids: OnceCell::new(),
        })
    }

    pub fn record_limitation(&self, limitation: Limitation) {
        self.limitations.borrow_mut().insert(limitation);
    }

    /// Resolves `#id` or `url(#id)` to the first element with that id. A reference to another file
    /// resolves to `None`.
    pub fn resolve_reference(&self, reference: &str) -> Option<Element<'a>> {
        let ids = self.ids.get_or_init(|| {
            let reversed = self.root.descendants().rev();
            reversed.filter_map(|element| Some((element.attribute("id")?, element))).collect()
        });
        let url = parse_url(reference);
        let id = url.as_deref().unwrap_or(reference).strip_prefix('#')?;
        ids.get(id).copied()
    }
}

fn collect_sheet_sources(root: Element<'_>) -> Vec<SheetSource<'_>> {
    let is_css = |style: &Element| {
        style
            .attribute("type")
            .is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"))
    };
    let styles = root.descendants().filter(|&element| get_tag(element) == "style").filter(is_css);
    let sources = styles.map(|style| SheetSource {
        text: style.children().filter(Element::is_text).filter_map(|child| child.text()).collect(),
        media: style.attribute("media").unwrap_or_default(),
    });
    sources.collect()
}
