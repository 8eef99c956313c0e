//! Metro maps of railcheck and nf-metro: optionally prefixed classes, `data-*` attributes and a
//! manifest.

use std::collections::HashMap;

use kurbo::Rect;
use railcheck_diagram::manifest::{self, Manifest};
use railcheck_diagram::{
    DiagramKind, Edge, ElementRef, Geometry, LineId, MetroLine, Model, NodeId, NodeKind, Role,
    SceneItem,
};

use crate::svg::dialect::completion::set_missing_node_bounds;
use crate::svg::dialect::interface::Dialect;
use crate::svg::dialect::model_builder::{ElementRole, ModelBuilder, intern};
use crate::svg::display_list::DisplayList;
use crate::svg::element::{Element, get_tag, iter_classes, iter_elements};
use crate::svg::error::SvgError;

/// The stroke width and lane pitch of an unscaled map.
const DEFAULT_STROKE_PX: f64 = 3.0;
const DEFAULT_PITCH_PX: f64 = 4.0;

/// The section id of stations outside every section.
const IMPLICIT_SECTION: &str = "__implicit__";
const INACTIVE_LINE_COLOR: &str = "#888888";

/// Roles by class name without `nf-metro-`. If an element has several, the first entry applies.
const ROLES: [(&str, Role); 15] = [
    ("rail-connector", Role::Bar),
    ("rail-connector-interior", Role::Bar),
    ("station", Role::Marker),
    ("rail-knob", Role::Marker),
    ("rail-knob-outline", Role::Marker),
    ("station-label", Role::Label),
    ("edge-label", Role::Label),
    ("section-box", Role::GroupBox),
    ("section-label", Role::Header),
    ("section-num-circle", Role::Badge),
    ("legend-bg", Role::LegendBox),
    ("legend-text", Role::InnerLabel),
    ("title", Role::Title),
    ("caption", Role::Title),
    ("group-label", Role::Title),
];

pub(crate) fn find_manifest(root: Element<'_>) -> Option<Element<'_>> {
    iter_elements(root).find(|&element| {
        get_tag(element) == "metadata" && element.attribute("id") == Some(manifest::ELEMENT_ID)
    })
}

pub(crate) struct Metro;

impl Dialect for Metro {
    fn name(&self) -> &'static str {
        "metro"
    }

    fn matches_svg(&self, root: Element, _: &DisplayList) -> bool {
        iter_elements(root).any(|element| {
            element.attribute("id") == Some(manifest::ELEMENT_ID)
                || iter_classes(element).any(|class| {
                    class.contains("metro-line-") || class.ends_with("nf-metro-station")
                })
        })
    }

    fn assign_roles(
        &self,
        root: Element,
        _: &DisplayList,
        builder: &mut ModelBuilder,
    ) -> Result<(), SvgError> {
        builder.model.kind =
            DiagramKind::Metro { stroke_width: DEFAULT_STROKE_PX, lane_pitch: DEFAULT_PITCH_PX };
        let mut reader = MetroReader { builder, lines: HashMap::new(), colors: Vec::new() };
        if let Some(element) = find_manifest(root) {
            let manifest = Manifest::parse_lenient(element.text().unwrap_or_default());
            reader.add_manifest(manifest.map_err(|error| {
                SvgError::at_element(element, format!("the manifest is not valid: {error}"))
            })?);
        }
        for element in iter_elements(root) {
            if let Some(element_role) = reader.derive_role(element) {
                reader.builder.set_role(element, element_role);
            }
        }
        Ok(())
    }

    fn complete_model(&self, builder: &mut ModelBuilder, items: &mut Vec<SceneItem>) {
        set_missing_node_bounds(&mut builder.model, items);
        complete_metro_model(&mut builder.model, items);
    }
}

struct MetroReader<'a> {
    builder: &'a mut ModelBuilder,
    lines: HashMap<String, LineId>,
    /// The colours declared in the manifest, indexed by line.
    colors: Vec<Option<String>>,
}

impl MetroReader<'_> {
    fn intern_line(&mut self, id: &str) -> LineId {
        let new = || MetroLine { id: id.to_owned(), label: id.to_owned(), inactive: false };
        intern(&mut self.lines, &mut self.builder.model.lines, id, LineId, new)
    }

    fn add_manifest(&mut self, manifest: Manifest) {
        for manifest::Group { id, label, color } in manifest.groups {
            let line = self.intern_line(&id);
            self.builder.model.lines[line.0].label = label.unwrap_or_default();
            self.colors.push(color);
        }
        for manifest::Region { id, label, .. } in manifest.regions {
            let group = self.builder.intern_group(&id);
            self.builder.model.groups[group.0].label = label.unwrap_or_default();
        }
        for station in manifest.nodes.unwrap_or_default() {
            let manifest::Node { id, label, blank, x, y, radius, groups, region, .. } = station;
            let lines: Vec<_> = groups.iter().map(|line| self.intern_line(line)).collect();
            // nf-metro lists each additional rail of an interchange as a station, but does not draw
            // it.
            if let Some(interchange) =
                id.rsplit_once("__rail").and_then(|(id, _)| self.builder.nodes.get(id))
            {
                self.builder.model.nodes[interchange.0].lines.extend(lines);
                continue;
            }
            let (group, node) = (
                region.into_option().map(|id| self.builder.intern_group(&id)),
                self.builder.intern_node(&id),
            );
            let node = &mut self.builder.model.nodes[node.0];
            let [width, height] = [station.width, station.height]
                .map(|length| length.into_option().unwrap_or(2.0 * radius));
            node.bounds = Rect::from_center_size((x, y), (width, height));
            let is_blank = blank.into_option().unwrap_or(false);
            (node.label, node.lines, node.group) =
                (label.into_option().filter(|_| !is_blank).unwrap_or_default(), lines, group);
        }
        let visible_count = self.builder.model.nodes.len();
        for manifest::Edge { from, to, line } in manifest.edges.into_option().unwrap_or_default() {
            let id = format!("{from}->{to}:{line}");
            let (line, ends) =
                (self.intern_line(&line), [from, to].map(|end| self.builder.intern_node(&end)));
            for end in ends.into_iter().filter(|end| end.0 >= visible_count) {
                let hidden = &mut self.builder.model.nodes[end.0];
                hidden.kind = NodeKind::Hidden;
                hidden.lines.extend((!hidden.lines.contains(&line)).then_some(line));
            }
            let [from, to] = ends.map(Some);
            self.builder.model.edges.push(Edge {
                id,
                from,
                to,
                line: Some(line),
                ..Edge::default()
            });
        }
    }

    fn derive_role(&mut self, element: Element) -> Option<ElementRole> {
        let names: Vec<_> = iter_classes(element)
            .filter_map(|class| find_class_suffix(class, "nf-metro-"))
            .collect();
        let inherited = self.builder.find_role(element);
        if inherited == Some(ElementRole::Ignored)
            || names.contains(&"label-halo")
            || names.contains(&"debug")
        {
            return Some(ElementRole::Ignored);
        } else if names.contains(&"bg") {
            return Some(ElementRole::Background);
        } else if let Some(element_role) = self.derive_line_role(element, names.contains(&"muted"))
        {
            return Some(element_role);
        }
        let owner = self.find_owner(element).or(match inherited {
            Some(ElementRole::Fixed(_, owner)) => owner,
            _ => None,
        });
        let is_text = get_tag(element) == "text" || element.has_attribute("aria-label");
        let role = match ROLES.iter().find(|(name, _)| names.contains(name)) {
            Some(&(_, role @ (Role::LegendBox | Role::InnerLabel))) => {
                return Some(ElementRole::Fixed(role, Some(ElementRef::Legend)));
            }
            Some(&(_, role)) => role,
            None if is_text && is_legend_code(element) => {
                return Some(ElementRole::Fixed(Role::InnerLabel, Some(ElementRef::Legend)));
            }
            None if element.has_attribute("data-station-id") => Role::Icon,
            None if is_text && matches!(inherited, Some(ElementRole::Fixed(Role::Icon, _))) => {
                Role::InnerLabel
            }
            None if inherited.is_some() => return None,
            // The number in a section's badge.
            None if element.has_attribute("data-section-id") => Role::InnerLabel,
            None if matches!(get_tag(element), "svg" | "g" | "a") => return None,
            None if get_tag(element) == "text" && !is_watermark(element) => Role::Title,
            None => Role::Decoration,
        };
        Some(ElementRole::Fixed(role, owner))
    }

    fn find_owner(&mut self, element: Element) -> Option<ElementRef> {
        if let Some(id) = element.attribute("data-station-id") {
            Some(ElementRef::Node(self.intern_station(element, id)))
        } else if let Some(id) = element.attribute("data-section-id") {
            Some(ElementRef::Group(self.builder.intern_group(id)))
        } else {
            let edge = element.attribute("data-edge")?.parse().ok()?;
            (edge < self.builder.model.edges.len()).then_some(ElementRef::Edge(edge))
        }
    }

    fn derive_line_role(&mut self, element: Element, is_muted: bool) -> Option<ElementRole> {
        let mut classes = iter_classes(element).filter(|class| !is_paint_class(class));
        let (role, id) = classes.find_map(|class| {
            let rest = find_class_suffix(class, "metro-")?;
            let route = rest.strip_prefix("line-").map(|id| (Role::Route, id));
            route.or_else(|| Some((Role::Arrow, rest.strip_prefix("direction-")?)))
        })?;
        let line = self.intern_line(element.attribute("data-line-id").unwrap_or(id));
        // nf-metro marks an inactive line only by drawing it in this grey instead of its colour.
        let is_grey = |color: Option<&str>| color == Some(INACTIVE_LINE_COLOR);
        let declared = self.colors.get(line.0).and_then(Option::as_deref);
        let is_greyed = is_grey(element.attribute("stroke")) && !is_grey(declared);
        self.builder.model.lines[line.0].inactive |= is_muted || is_greyed;
        Some(ElementRole::Fixed(role, Some(ElementRef::Line(line))))
    }

    /// Returns the station `id`. Without a manifest, its lines, section and label come from the
    /// attributes of `element`.
    fn intern_station(&mut self, element: Element, id: &str) -> NodeId {
        let id = self.builder.intern_node(id);
        if self.builder.model[id].lines.is_empty()
            && let Some(lines) = element.attribute("data-station-lines")
        {
            let lines = lines
                .split(',')
                .filter(|line| !line.is_empty())
                .map(|line| self.intern_line(line))
                .collect();
            let section = element.attribute("data-section-id").filter(|&id| id != IMPLICIT_SECTION);
            let group = section.map(|section| self.builder.intern_group(section));
            let node = &mut self.builder.model.nodes[id.0];
            let label = element.attribute("data-station-label").unwrap_or(&node.label).to_owned();
            (node.label, node.lines, node.group) = (label, lines, group);
        }
        // The bar of an interchange may list only the lines of its first knob.
        if let Some(line) = element.attribute("data-line-id").map(|line| self.intern_line(line)) {
            let lines = &mut self.builder.model.nodes[id.0].lines;
            lines.extend((!lines.contains(&line)).then_some(line));
        }
        id
    }
}

/// Returns the part of `class` after the first occurrence of `infix`.
fn find_class_suffix<'a>(class: &'a str, infix: &str) -> Option<&'a str> {
    class.strip_prefix(infix).or_else(|| Some(class.split_once(infix)?.1))
}

/// Whether `class` only sets a line's light and dark colours. Markers and swatches have it too.
fn is_paint_class(class: &str) -> bool {
    find_class_suffix(class, "nf-metro-line-paint-")
        .is_some_and(|suffix| suffix.ends_with("-fill") || suffix.ends_with("-stroke"))
}

/// Whether `text` is the line code of a legend entry. It has no class, and lies between the entry's
/// circle and its label in document order.
fn is_legend_code(text: Element) -> bool {
    text.prev_sibling_element().is_some_and(|swatch| get_tag(swatch) == "circle")
        && text.next_sibling_element().is_some_and(|label| {
            iter_classes(label).any(|class| class.ends_with("nf-metro-legend-text"))
        })
}

fn is_watermark(text: Element) -> bool {
    text.text().is_some_and(|text| text.starts_with("created with "))
}

/// Sets the role of each station code, which is text that inherited `Role::Marker`. If the station's
/// label is missing, the code is a decoration, since an inner label would count as that label.
fn assign_station_code_roles(model: &Model, scene: &mut [SceneItem], is_labelled: &[bool]) {
    for item in scene {
        if let (Role::Marker, Geometry::Text(_), Some(ElementRef::Node(node))) =
            (item.role, &item.geometry, item.owner)
        {
            let is_label_missing = !is_labelled[node.0] && !model[node].label.is_empty();
            item.role = if is_label_missing { Role::Decoration } else { Role::InnerLabel };
        }
    }
}

/// Derives node kinds, blank labels, station codes and the stroke width from `scene`.
fn complete_metro_model(model: &mut Model, scene: &mut [SceneItem]) {
    let mut is_labelled = vec![false; model.nodes.len()];
    for item in &*scene {
        let Some(ElementRef::Node(NodeId(node))) = item.owner else { continue };
        match item.role {
            Role::Icon => model.nodes[node].kind = NodeKind::Icon,
            Role::Bar => model.nodes[node].kind = NodeKind::Interchange,
            Role::Label => is_labelled[node] = true,
            _ => {}
        }
    }
    // nf-metro's manifest, which lists no edges, gives a blank label as the station's id.
    let has_blank_flags = !model.edges.is_empty();
    for (node, &is_labelled) in model.nodes.iter_mut().zip(&is_labelled) {
        if node.label == node.id
            && !has_blank_flags
            && (!is_labelled || node.kind == NodeKind::Icon)
        {
            node.label.clear();
        }
    }
    assign_station_code_roles(model, scene, &is_labelled);
    let stroke = scene.iter().find_map(|item| match item.geometry {
        Geometry::Stroke { width, .. } if item.role == Role::Route => Some(width),
        _ => None,
    });
    // A theme can widen strokes until they touch without changing the pitch.
    let stroke = stroke.unwrap_or(DEFAULT_STROKE_PX);
    model.kind = DiagramKind::Metro {
        stroke_width: stroke,
        lane_pitch: (stroke * DEFAULT_PITCH_PX / DEFAULT_STROKE_PX)
            .min(DEFAULT_PITCH_PX)
            .max(stroke),
    };
}
