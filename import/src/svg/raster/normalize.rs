//! Rewrites style sheets, variables, colour functions and text as SVG that `usvg` supports.

use std::collections::BTreeMap;

use itertools::Itertools;
use kurbo::{Affine, Size};
use railcheck_diagram::xml::escape;

use crate::svg::css::color::Color;
use crate::svg::css::declaration::iter_attribute_declarations;
use crate::svg::css::scheme::ColorScheme;
use crate::svg::display_list::conditions::{is_rendered, select_switch_child};
use crate::svg::display_list::html::lay_out_label;
use crate::svg::display_list::shapes::{find_path_data, parse_path_data};
use crate::svg::document::Document;
use crate::svg::document::root_size::parse_view_box;
use crate::svg::document::style::{ComputedStyle, GEOMETRY_PROPERTIES};
use crate::svg::element::{Element, SVG_NAMESPACE, find_href, get_tag};
use crate::svg::error::SvgError;
use crate::svg::limits::{ELEMENT_STEPS, MAX_DEPTH, build_depth_error, charge_budget};

/// Serialises `document` for `scheme`. Percentages refer to `viewport`.
pub(crate) fn normalize_svg(
    document: &Document,
    scheme: ColorScheme,
    viewport: Size,
) -> Result<String, SvgError> {
    let output = String::with_capacity(document.root.range().len());
    let mut normalizer = Normalizer {
        document,
        scheme,
        output,
        overrides: Attributes::new(),
        ancestors: Vec::new(),
        generated_id_count: 0,
    };
    normalizer.write_element(document.root, &ComputedStyle::initial(viewport))?;
    Ok(normalizer.output)
}

pub(super) type Attributes<'a> = BTreeMap<&'a str, String>;

/// Serialises a document with every style of an element as a presentation attribute.
pub(super) struct Normalizer<'a, 'd> {
    pub document: &'d Document<'a>,
    pub scheme: ColorScheme,
    pub output: String,
    /// Attributes that replace those of the next styled start tag.
    pub overrides: Attributes<'static>,
    /// The elements being written, from the root down, through `<use>` references.
    pub ancestors: Vec<Element<'a>>,
    pub generated_id_count: usize,
}

impl<'a> Normalizer<'a, '_> {
    pub(super) fn write_element(
        &mut self,
        element: Element<'a>,
        parent: &ComputedStyle<'a>,
    ) -> Result<(), SvgError> {
        if matches!(get_tag(element), "style" | "script" | "metadata" | "title" | "desc")
            || !is_rendered(element)
        {
            return Ok(());
        }
        charge_budget(&self.document.budget, element, ELEMENT_STEPS)?;
        // The display list omits paths in patterns and unused definitions, so their limits are
        // checked here.
        let style = parent.compute_child_style(element, self.document);
        let path_data = find_path_data(element, &style);
        if path_data.contains(['a', 'A']) {
            parse_path_data(element, path_data)?;
        }
        if self.ancestors.len() > MAX_DEPTH {
            return Err(build_depth_error(element));
        }
        self.ancestors.push(element);
        match get_tag(element) {
            "text" => self.write_text(element, &style)?,
            "foreignObject" => {
                self.write_styled_start_tag("g", element, &style);
                self.write_label(&lay_out_label(element, &style, self.document)?, &style);
                self.write_end_tag("g");
            }
            "switch" => {
                self.write_styled_start_tag("g", element, &style);
                select_switch_child(element)
                    .map_or(Ok(()), |child| self.write_element(child, &style))?;
                self.write_end_tag("g");
            }
            name => {
                if name == "use" {
                    self.copy_text_target(element, &style)?;
                }
                self.write_styled_start_tag(name, element, &style);
                for child in element.children().filter(Element::is_element) {
                    self.write_element(child, &style)?;
                }
                self.write_end_tag(name);
            }
        }
        self.ancestors.pop();
        Ok(())
    }

    pub(super) fn write_styled_start_tag(
        &mut self,
        tag: &str,
        element: Element<'a>,
        style: &ComputedStyle<'a>,
    ) {
        let declared = self.document.sheet.match_declarations(element, &self.document.budget);
        let properties = declared.into_iter().filter(|declaration| {
            let name = &*declaration.name;
            name.starts_with(char::is_alphabetic)
                && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
                && !matches!(name, "id" | "href" | "xmlns")
                && !GEOMETRY_PROPERTIES.contains(&name)
        });
        let declarations = iter_attribute_declarations(element).chain(properties).collect_vec();
        let mut attributes = Attributes::new();
        for declaration in &declarations {
            let Some(value) = style.resolve_value(declaration, self.scheme, self.document) else {
                continue;
            };
            match &*declaration.name {
                "style" | "class" | "transform" | "transform-origin" | "requiredFeatures"
                | "requiredExtensions" | "systemLanguage" | "href" | "rotate" => {}
                // `usvg` assumes that every number fits in an `f32`.
                name if name != "id" && overflows_f32(&value) => {}
                "stroke-width" if value.ends_with(')') => {
                    attributes.insert("stroke-width", style.stroke_width.to_string());
                }
                "offset-path" if !style.visible => attributes.extend([("display", "none".into())]),
                "mix-blend-mode" => {
                    attributes.extend([("style", format!("mix-blend-mode:{value}"))]);
                }
                "space" => attributes.extend([("xml:space", value.into())]),
                "marker" => attributes.extend(
                    ["marker-start", "marker-mid", "marker-end"]
                        .map(|name| (name, value.to_string())),
                ),
                "font-size" => attributes.extend([("font-size", style.text.size.to_string())]),
                name if matches!(name, "fill" | "stroke" | "background")
                    || name.ends_with("color") =>
                {
                    let name = if name == "background" { "background-color" } else { name };
                    match style.parse_color(&value, self.scheme, self.document) {
                        Some(Color::Solid(color))
                            if value != "none" && !value.starts_with("context-") =>
                        {
                            attributes.extend([(name, color.to_hex())]);
                        }
                        Some(_) => attributes.extend([(name, value.into())]),
                        None if value == "inherit" => attributes.extend([(name, value.into())]),
                        None => {}
                    }
                }
                name => attributes.extend([(name, value.into())]),
            }
        }
        self.add_geometry_attributes(element, style, &mut attributes);
        attributes.extend(std::mem::take(&mut self.overrides));
        self.write_start_tag(tag, &attributes);
    }

    /// Adds the geometry that the display list computed, where `usvg` does not support its source.
    fn add_geometry_attributes(
        &self,
        element: Element,
        style: &ComputedStyle,
        attributes: &mut Attributes,
    ) {
        let used =
            self.document.used_values.borrow().get(&element.id()).copied().unwrap_or_default();
        attributes.extend(
            style.non_inherited.animated_opacity.map(|opacity| ("opacity", opacity.to_string())),
        );
        attributes.extend(used.stroke_width.map(|width| ("stroke-width", width.to_string())));
        attributes.extend(find_href(element).map(|href| ("href", href.to_owned())));
        for name in GEOMETRY_PROPERTIES
            .into_iter()
            .filter(|name| style.find_geometry_property(name).is_some())
        {
            let value = match name {
                "d" => Some(find_path_data(element, style).to_owned()),
                _ => style.parse_length_attribute(element, name).map(|length| length.to_string()),
            };
            attributes
                .extend(value.filter(|value| !overflows_f32(value)).map(|value| (name, value)));
        }
        if element == self.document.root {
            attributes.insert("xmlns", SVG_NAMESPACE.into());
            if parse_view_box(element).is_none() {
                let Size { width, height } = style.viewport;
                attributes.extend([("width", width.to_string()), ("height", height.to_string())]);
            }
        } else if style.non_inherited.transform_style.is_declared() {
            let transform = used.transform.unwrap_or(style.non_inherited.transform);
            attributes.insert("transform", format_matrix(transform));
        }
    }

    pub(super) fn write_start_tag(&mut self, name: &str, attributes: &Attributes) {
        self.output.extend(["<", name]);
        for (name, value) in attributes {
            self.output.extend([" ", name, "=\"", &escape(value), "\""]);
        }
        self.output.push('>');
    }

    pub(super) fn write_end_tag(&mut self, name: &str) {
        self.output.extend(["</", name, ">"]);
    }
}

fn overflows_f32(value: &str) -> bool {
    let mut numbers = svgtypes::LengthListParser::from(value).map_while(Result::ok);
    numbers.any(|length| length.number.abs() > f32::MAX.into())
}

pub(super) fn format_matrix(transform: Affine) -> String {
    format!("matrix({})", transform.as_coeffs().iter().join(" "))
}
