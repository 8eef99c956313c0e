//! Adds the inferred elements to the model, and sets the role and owner of their items.

use std::collections::HashMap;

use kurbo::Shape;
use railcheck_diagram::geometry::clip_segment_inclusive;
use railcheck_diagram::{
    Edge, ElementRef, Geometry, Group, GroupId, Inference, LineId, MetroLine, Node, NodeId, Rgba,
    Role,
};

use crate::svg::dialect::inference::connectors::MAX_CONTACT_GAP_EM;
use crate::svg::dialect::inference::drawing::{
    Anchor, BodyKind, Curve, CurveKind, Drawing, Region, TextOwner,
};

use crate::svg::dialect::model_builder::ModelBuilder;
use crate::svg::display_list::DisplayItem;

/// An end is dangling only if this fraction of the ends of the other arrows touch an element.
const MIN_ATTACHED_END_RATIO: f64 = 0.9;

pub(super) struct Writer<'a, 'b> {
    drawing: &'a Drawing,
    items: &'a mut Vec<DisplayItem<'b>>,
    builder: &'a mut ModelBuilder,
    inference: Inference,
    /// The element of each body and of each curve.
    body_elements: Vec<Option<ElementRef>>,
    curve_elements: Vec<Option<ElementRef>>,
}

pub(super) fn write_roles(
    drawing: &Drawing,
    items: &mut Vec<DisplayItem>,
    builder: &mut ModelBuilder,
) -> Inference {
    let mut writer = Writer {
        drawing,
        items,
        builder,
        inference: Inference::default(),
        body_elements: vec![None; drawing.bodies.len()],
        curve_elements: vec![None; drawing.curves.len()],
    };
    writer.add_elements();
    writer.write_bodies();
    writer.add_edges();
    writer.add_metro_lines();
    writer.write_texts();
    writer.remove_joined_strokes();
    for display_item in writer.items {
        let item = &mut display_item.item;
        if item.role == Role::Unknown && !matches!(item.geometry, Geometry::Text(_)) {
            item.role = Role::Decoration;
        }
    }
    writer.inference
}

impl Writer<'_, '_> {
    /// Does not change an item that already has an owner.
    fn set_role(&mut self, item: usize, role: Role, owner: Option<ElementRef>) {
        let item = &mut self.items[item].item;
        if item.owner.is_none() {
            (item.role, item.owner) = (role, owner);
        }
    }

    /// Adds nodes and groups in paint order. They are named when their labels are known.
    fn add_elements(&mut self) {
        let (drawing, model) = (self.drawing, &mut self.builder.model);
        let mut order: Vec<usize> = (0..drawing.bodies.len()).collect();
        order.sort_by_key(|&body| drawing.get_first_item(body));
        for index in order {
            let body = &drawing.bodies[index];
            let element = match (body.declared, body.kind) {
                (Some(element), _) => element,
                (None, BodyKind::Node) => {
                    model.nodes.push(Node { bounds: body.bounds, ..Node::default() });
                    ElementRef::Node(NodeId(model.nodes.len() - 1))
                }
                (None, BodyKind::Group) => {
                    model.groups.push(Group { bounds: Some(body.bounds), ..Group::default() });
                    ElementRef::Group(GroupId(model.groups.len() - 1))
                }
                _ => continue,
            };
            self.body_elements[index] = Some(element);
            self.inference.declared_elements.extend(body.declared);
            self.inference.weak_elements.extend(body.is_weak.then_some(element));
        }
        for (body, element) in drawing.bodies.iter().zip(&self.body_elements) {
            let Some(ElementRef::Group(parent)) =
                body.parent.and_then(|parent| self.body_elements[parent])
            else {
                continue;
            };
            match *element {
                Some(ElementRef::Node(node)) => _ = model.nodes[node.0].group.get_or_insert(parent),
                Some(ElementRef::Group(group)) if group != parent => {
                    model.groups[group.0].parent.get_or_insert(parent);
                }
                _ => {}
            }
        }
    }

    /// Returns the element that `body` is, or is a part of.
    fn find_owner(&self, body: usize) -> Option<ElementRef> {
        match self.drawing.bodies[body].kind {
            BodyKind::Port(owner) | BodyKind::Detail(owner) => self.body_elements[owner],
            _ => self.body_elements[body],
        }
    }

    fn write_bodies(&mut self) {
        let drawing = self.drawing;
        for (index, body) in drawing.bodies.iter().enumerate() {
            let owner = self.find_owner(index);
            let regions = || body.regions.iter().map(|&region| &drawing.regions[region]);
            let frame = regions().max_by_key(|region| region.bounds.area().to_bits());
            for region in regions() {
                let is_frame = frame.is_some_and(|frame| frame.item == region.item);
                let role = match body.kind {
                    BodyKind::Node | BodyKind::Port(_) => Role::Marker,
                    BodyKind::Group if is_frame && body.declared.is_none() => Role::GroupBox,
                    _ => Role::Decoration,
                };
                let item = if region.item == Region::NO_ITEM {
                    self.add_outline(region)
                } else {
                    region.item
                };
                self.set_role(item, role, owner);
            }
        }
        for curve in &drawing.curves {
            if let CurveKind::Detail(body) = curve.kind {
                self.set_role(curve.item, Role::Decoration, self.body_elements[body]);
            }
        }
    }

    /// Adds a shape for `region`, which encloses the parts of an icon. Like an image, it has no colour.
    fn add_outline(&mut self, region: &Region) -> usize {
        let template = &self.items[self.drawing.regions[0].item];
        let mut item = template.item.clone();
        item.geometry = Geometry::Shape { path: region.bounds.to_path(0.0), outline_width: 0.0 };
        (item.colors, item.owner) = (None, None);
        let outline = DisplayItem { item, outline: None, ..*template };
        self.items.push(outline);
        self.items.len() - 1
    }

    fn add_edges(&mut self) {
        let drawing = self.drawing;
        let reports_dangling_ends = has_attached_ends(drawing);
        for (index, curve) in drawing.curves.iter().enumerate() {
            let CurveKind::Edge { is_weak } = curve.kind else { continue };
            let edge = curve.declared.unwrap_or_else(|| {
                self.builder.model.edges.push(Edge::default());
                self.builder.model.edges.len() - 1
            });
            let element = ElementRef::Edge(edge);
            self.curve_elements[index] = Some(element);
            self.inference.weak_elements.extend(is_weak.then_some(element));
            let is_reversed = curve.declared.is_none()
                && curve.ends[1].arrowhead.is_empty()
                && !curve.ends[0].arrowhead.is_empty();
            let mut ends = curve.ends.each_ref().map(|end| match end.anchor {
                Anchor::Body(body, _) => self.body_elements[body],
                _ => None,
            });
            if is_reversed {
                ends.reverse();
            }
            let bound_ends = self.builder.bound_ends.entry(edge).or_default();
            *bound_ends = [bound_ends[0].or(ends[0]), bound_ends[1].or(ends[1])];
            let mut participants =
                curve.ends.each_ref().map(|end| self.find_participant(end.anchor));
            if is_reversed {
                participants.reverse();
            }
            self.builder.participants.insert(edge, participants);
            self.write_route(curve, element, is_reversed);
            if reports_dangling_ends && ends.iter().any(Option::is_some) {
                let free_ends = curve
                    .ends
                    .iter()
                    .filter(|end| end.anchor == Anchor::Nothing && !end.arrowhead.is_empty());
                self.inference.dangling_ends.extend(free_ends.map(|end| (edge, end.tip)));
            }
        }
    }

    /// Returns the node at the top of the lifeline that `anchor` is on.
    fn find_participant(&self, anchor: Anchor) -> Option<ElementRef> {
        let Anchor::Curve(curve) = anchor else { return None };
        let lifeline =
            Some(&self.drawing.curves[curve]).filter(|curve| curve.kind == CurveKind::Lifeline)?;
        match lifeline.ends.iter().min_by(|a, b| a.tip.y.total_cmp(&b.tip.y))?.anchor {
            Anchor::Body(body, _) => self.body_elements[body],
            _ => None,
        }
    }

    fn write_route(&mut self, curve: &Curve, element: ElementRef, is_reversed: bool) {
        let path = if is_reversed { curve.reverse_path() } else { curve.path.clone() };
        let item = &mut self.items[curve.item].item;
        (item.geometry, item.colors) =
            (Geometry::Stroke { path, width: curve.width }, curve.colors);
        self.set_role(curve.item, Role::Route, Some(element));
        for &item in curve.ends.iter().flat_map(|end| &end.arrowhead) {
            self.set_role(item, Role::Arrow, Some(element));
        }
    }

    /// Adds one line for each colour. It stops at every node that it touches.
    fn add_metro_lines(&mut self) {
        let drawing = self.drawing;
        let curves = || drawing.curves.iter().filter(|curve| curve.kind == CurveKind::MetroLine);
        let nodes = drawing.index_bodies(|body| body.kind == BodyKind::Node);
        let mut lines = HashMap::new();
        for curve in curves() {
            let model = &mut self.builder.model;
            let line = *lines.entry(curve.colors).or_insert_with(|| {
                let id = curve.colors.map_or(Rgba([0; 4]), |colors| colors.light).to_rgb_hex();
                model.lines.push(MetroLine { id, ..MetroLine::default() });
                LineId(model.lines.len() - 1)
            });
            for segment in curve.iter_segments() {
                for body in
                    drawing.query(&nodes, segment.bounding_box().inflate(curve.width, curve.width))
                {
                    let bounds = drawing.bodies[body].bounds.inflate(curve.width, curve.width);
                    if let Some(ElementRef::Node(node)) = self.body_elements[body]
                        && clip_segment_inclusive(segment, bounds).is_some()
                        && !model.nodes[node.0].lines.contains(&line)
                    {
                        model.nodes[node.0].lines.push(line);
                    }
                }
            }
            self.write_route(curve, ElementRef::Line(line), false);
        }
    }

    fn write_texts(&mut self) {
        let drawing = self.drawing;
        for (index, text) in drawing.texts.iter().enumerate() {
            let (role, owner) = match text.owner {
                Some(TextOwner::Content(body)) => match drawing.bodies[body].kind {
                    BodyKind::Node if is_covered(drawing, body, index) => {
                        (Role::Decoration, self.body_elements[body])
                    }
                    BodyKind::Node => (Role::InnerLabel, self.body_elements[body]),
                    BodyKind::Group => (Role::Header, self.body_elements[body]),
                    _ => (Role::Label, self.find_owner(body)),
                },
                Some(TextOwner::Caption(body)) => (Role::Label, self.body_elements[body]),
                Some(TextOwner::Curve(curve)) => (Role::Label, self.curve_elements[curve]),
                None => continue,
            };
            if owner.is_none() || text.content.is_none() {
                continue;
            }
            self.set_role(text.item, role, owner);
            if let Some(host) = text.host
                && drawing
                    .find_host_body(index)
                    .is_some_and(|body| drawing.bodies[body].kind == BodyKind::Background)
            {
                self.set_role(drawing.regions[host].item, Role::Decoration, owner);
            }
        }
    }

    fn remove_joined_strokes(&mut self) {
        let mut is_joined = vec![false; self.items.len()];
        for curve in self.drawing.curves.iter().filter(|curve| curve.is_edge()) {
            for &item in &curve.joined_items {
                is_joined[item] = true;
            }
        }
        let mut is_joined = is_joined.into_iter();
        self.items.retain(|_| is_joined.next() != Some(true));
    }
}

/// Whether the arrows of `drawing` touch their elements, so that a free end is an exception.
fn has_attached_ends(drawing: &Drawing) -> bool {
    let edges = drawing.curves.iter().filter(|curve| curve.is_edge() && curve.is_directed());
    let (mut attached_count, mut end_count) = (0_u32, 0_u32);
    for end in edges.flat_map(|curve| &curve.ends) {
        let max_gap = MAX_CONTACT_GAP_EM * drawing.em;
        attached_count +=
            u32::from(matches!(end.anchor, Anchor::Body(_, depth) if depth >= -max_gap));
        end_count += 1;
    }
    attached_count > 2
        && f64::from(attached_count) >= MIN_ATTACHED_END_RATIO * f64::from(end_count - 1)
}

/// Whether a later copy of `body` hides its `text`.
fn is_covered(drawing: &Drawing, body: usize, text: usize) -> bool {
    let text = &drawing.texts[text];
    let regions = drawing.bodies[body].regions.iter().take_while(|_| drawing.budget.consume(1));
    regions.map(|&region| &drawing.regions[region]).any(|region| {
        region.item > text.item
            && region.is_opaque()
            && region.bounds.contains(text.bounds.center())
    })
}
