//! Writes text and HTML labels as paths.

use std::collections::HashMap;

use itertools::Itertools;
use kurbo::Shape;
use railcheck_diagram::xml::escape;

use crate::svg::css::color::Color;
use crate::svg::display_list::html::HtmlLabel;
use crate::svg::display_list::text::svg_text::lay_out_text;
use crate::svg::document::style::{Colors, ComputedStyle};
use crate::svg::element::{Element, find_href, get_tag};
use crate::svg::error::SvgError;
use crate::svg::raster::normalize::{Attributes, Normalizer, format_matrix};
use crate::svg::raster::text::{GlyphRun, format_path_data, outline_lines};

const GLYPH_PATH_ATTRIBUTES: [(&str, &str); 6] = [
    ("fill-rule", "nonzero"),
    ("clip-rule", "nonzero"),
    ("shape-rendering", "geometricPrecision"),
    ("marker-start", "none"),
    ("marker-mid", "none"),
    ("marker-end", "none"),
];

impl<'a> Normalizer<'a, '_> {
    fn generate_id(&mut self) -> String {
        self.generated_id_count += 1;
        format!("railcheck-generated-{}", self.generated_id_count)
    }

    /// Text inherits its font from the `<use>` `element`. If its target has text, writes a copy that
    /// is laid out in that font, and makes the next start tag refer to the copy.
    pub(super) fn copy_text_target(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
    ) -> Result<(), SvgError> {
        let target = find_href(element).and_then(|href| self.document.resolve_reference(href));
        let has_text = |target: &Element| {
            let mut nodes = target.descendants().take_while(|_| self.document.budget.consume(1));
            nodes.any(|node| matches!(get_tag(node), "text" | "foreignObject"))
        };
        let Some(target) =
            target.filter(|target| !self.ancestors.contains(target) && has_text(target))
        else {
            return Ok(());
        };
        let id = self.generate_id();
        let mut use_overrides =
            std::mem::replace(&mut self.overrides, Attributes::from([("id", id.clone())]));
        self.output += "<defs>";
        self.write_element(target, style)?;
        self.output += "</defs>";
        use_overrides.insert("href", format!("#{id}"));
        self.overrides = use_overrides;
        Ok(())
    }

    /// Writes the `<text>` `element` as paths, in groups with the attributes of its descendants.
    pub(super) fn write_text(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
    ) -> Result<(), SvgError> {
        let lines = lay_out_text(element, style, self.document)?;
        let runs = outline_lines(&lines, self.document);
        // A clip path cannot contain groups.
        if element.parent_element().is_some_and(|parent| get_tag(parent) == "clipPath") {
            self.overrides.insert("d", format_path_data(runs.iter().flat_map(|run| &run.path)));
            self.overrides.extend(GLYPH_PATH_ATTRIBUTES.map(|(name, value)| (name, value.into())));
            self.write_styled_start_tag("path", element, style);
            self.write_end_tag("path");
            return Ok(());
        }
        self.write_styled_start_tag("g", element, style);
        self.write_text_children(
            element,
            style,
            &runs.iter().into_group_map_by(|run| run.span.node.id()),
        );
        self.write_end_tag("g");
        Ok(())
    }

    fn write_text_children(
        &mut self,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
        runs_by_node: &HashMap<roxmltree::NodeId, Vec<&GlyphRun>>,
    ) {
        for child in element.children() {
            for run in runs_by_node.get(&child.id()).into_iter().flatten() {
                self.write_glyph_run(run);
            }
            if matches!(get_tag(child), "tspan" | "textPath" | "a") {
                let style = style.compute_child_style(child, self.document);
                // `transform` does not apply inside `<text>`.
                self.overrides.insert("transform", String::new());
                self.write_styled_start_tag("g", child, &style);
                self.write_text_children(child, &style, runs_by_node);
                self.write_end_tag("g");
            }
        }
    }

    fn write_glyph_run(&mut self, run: &GlyphRun) {
        self.write_glyph_path(Attributes::from([("d", format_path_data(&run.path))]));
        let size = run.span.style.text.size;
        for missing in &run.missing_texts {
            let center = missing.transform.pre_translate((missing.width / 2.0, 0.0).into());
            let attributes = Attributes::from([
                ("transform", format_matrix(center.pre_scale(size.recip()))),
                ("font-size", size.to_string()),
                ("text-anchor", "middle".into()),
                ("dominant-baseline", "alphabetic".into()),
                ("writing-mode", "lr".into()),
            ]);
            self.write_start_tag("text", &attributes);
            self.output += &escape(&missing.text);
            self.write_end_tag("text");
        }
    }

    /// Writes a path, without the inherited properties that apply to shapes but not to text.
    fn write_glyph_path(&mut self, mut attributes: Attributes) {
        attributes.extend(GLYPH_PATH_ATTRIBUTES.map(|(name, value)| (name, value.into())));
        self.write_start_tag("path", &attributes);
        self.write_end_tag("path");
    }

    /// Writes the content of a `<foreignObject>` whose own style is `root_style`.
    pub(super) fn write_label(&mut self, label: &HtmlLabel, root_style: &ComputedStyle) {
        let scheme = self.scheme as usize;
        let build_paint = |colors: Colors, style: &ComputedStyle| {
            let colors = if colors[scheme] == Color::Current { style.color } else { colors };
            let Color::Solid(color) = colors[scheme] else { return None };
            Some(Attributes::from([
                ("fill", color.to_hex()),
                ("fill-opacity", (style.opacity / root_style.opacity).to_string()),
                ("stroke", "none".into()),
                ("visibility", if style.visible { "visible" } else { "hidden" }.into()),
            ]))
        };
        for fill in &label.fills {
            if let Some(mut attributes) = build_paint(fill.colors, &fill.style) {
                attributes.insert("d", fill.rect.to_path(0.0).to_svg());
                self.write_glyph_path(attributes);
            }
        }
        for run in outline_lines(&label.lines, self.document) {
            let style = &run.span.style;
            let Some(mut attributes) = build_paint(style.color, style) else { continue };
            if let Some(clip) = run.clip.filter(|clip| {
                !run.missing_texts.is_empty() || !clip.contains_rect(run.path.control_box())
            }) {
                let (id, data) = (self.generate_id(), clip.to_path(0.0).to_svg());
                self.output.extend(["<clipPath id='", &id, "'><path d='", &data, "'/></clipPath>"]);
                attributes.insert("clip-path", format!("url(#{id})"));
            }
            self.write_start_tag("g", &attributes);
            self.write_glyph_run(&run);
            self.write_end_tag("g");
        }
    }
}
