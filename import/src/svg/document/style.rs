//! Computes the style of an element from the cascade and its parent's style.

use std::borrow::Cow;

use kurbo::{Affine, Size};
use railcheck_diagram::{Limitation, Rgba, SchemeColors};
use svgtypes::Length;

use crate::svg::css::color::Color;
use crate::svg::css::declaration::{Declaration, iter_attribute_declarations};
use crate::svg::css::scheme::ColorScheme;
use crate::svg::css::syntax::{parse_url, split_components};
use crate::svg::css::transform::has_3d_function;
use crate::svg::css::values::{parse_length, parse_number_or_percentage, resolve_length};
use crate::svg::css::variables::Variables;
use crate::svg::document::Document;
use crate::svg::document::text_style::TextStyle;
use crate::svg::document::transform_style::TransformStyle;
use crate::svg::element::{Element, get_tag};
use crate::svg::limits::ELEMENT_STEPS;

/// One colour for each of [`ColorScheme::ALL`].
pub(crate) type Colors = [Color; 2];

/// The properties that define the geometry of a shape, in CSS as well as in attributes.
pub(crate) const GEOMETRY_PROPERTIES: [&str; 10] =
    ["cx", "cy", "d", "height", "r", "rx", "ry", "width", "x", "y"];

/// Computed property values. All but `non_inherited` are inherited.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "independent CSS properties")]
pub(crate) struct ComputedStyle<'a> {
    /// The size that percentages refer to.
    pub viewport: Size,
    variables: Variables<'a>,
    /// The scheme that `color-scheme` forces, if it allows only one.
    forced_scheme: Option<ColorScheme>,
    pub visible: bool,
    /// The product of the opacities of the element and its ancestors.
    pub opacity: f64,
    pub color: Colors,
    pub fill: Colors,
    pub fill_opacity: f64,
    pub stroke: Colors,
    pub stroke_opacity: f64,
    pub stroke_width: f64,
    /// The gradient or pattern that `stroke` references, if it has no fallback colour.
    pub stroke_server: Option<Element<'a>>,
    /// The values of `context-fill` and `context-stroke`.
    context_paints: [Colors; 2],
    pub is_dashed: bool,
    pub even_odd_fill: bool,
    pub even_odd_clip: bool,
    /// `marker-start`, `marker-mid` and `marker-end`.
    pub markers: [Option<Element<'a>>; 3],
    pub text: TextStyle,
    pub non_inherited: NonInheritedStyle<'a>,
}

/// The properties that children do not inherit.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "independent CSS properties")]
pub(crate) struct NonInheritedStyle<'a> {
    pub displayed: bool,
    opacity: f64,
    /// The matrix of `transform_style`, with the viewport as its reference box.
    pub transform: Affine,
    pub transform_style: TransformStyle<'a>,
    /// The declared [`GEOMETRY_PROPERTIES`] and their values, in ascending precedence.
    geometry: Vec<(&'static str, Cow<'a, str>)>,
    /// Whether a viewport clips its content, as it does by default.
    pub clips_overflow: bool,
    pub has_non_scaling_stroke: bool,
    pub is_alpha_mask: bool,
    /// The opacity that an animation substitutes for the declared one.
    pub animated_opacity: Option<f64>,
    pub filter: Option<Element<'a>>,
    pub background: Colors,
    pub clip_path: Option<Element<'a>>,
    pub mask: Option<Element<'a>>,
}

impl Default for NonInheritedStyle<'_> {
    fn default() -> Self {
        Self {
            displayed: true,
            opacity: 1.0,
            transform: Affine::IDENTITY,
            transform_style: TransformStyle::default(),
            geometry: Vec::new(),
            clips_overflow: true,
            has_non_scaling_stroke: false,
            is_alpha_mask: false,
            animated_opacity: None,
            filter: None,
            background: [Color::NONE; 2],
            clip_path: None,
            mask: None,
        }
    }
}

impl<'a> ComputedStyle<'a> {
    pub fn initial(viewport: Size) -> Self {
        Self {
            viewport,
            variables: Variables::default(),
            forced_scheme: None,
            visible: true,
            opacity: 1.0,
            color: [Color::BLACK; 2],
            fill: [Color::BLACK; 2],
            fill_opacity: 1.0,
            stroke: [Color::NONE; 2],
            stroke_opacity: 1.0,
            stroke_width: 1.0,
            stroke_server: None,
            context_paints: [[Color::NONE; 2]; 2],
            is_dashed: false,
            even_odd_fill: false,
            even_odd_clip: false,
            markers: [None; 3],
            text: TextStyle::initial(),
            non_inherited: NonInheritedStyle::default(),
        }
    }

    /// Computes the style of `element`, given that `self` is the style of its parent.
    pub fn compute_child_style(&self, element: Element<'a>, document: &Document<'a>) -> Self {
        let declarations = document.sheet.match_declarations(element, &document.budget);
        let mut style = Self { non_inherited: NonInheritedStyle::default(), ..self.clone() };
        style.variables.declare(&declarations);
        style.non_inherited.animated_opacity =
            document.sheet.keyframes.find_static_opacity(&declarations);
        let is_animated = declarations.iter().any(|declaration| {
            matches!(&*declaration.name, "animation" | "animation-name")
                && declaration.value != "none"
        });
        if let Some(allowed) =
            declarations.iter().rfind(|declaration| declaration.name == "color-scheme")
        {
            style.forced_scheme = match ["light", "dark"].map(|name| allowed.value.contains(name)) {
                [true, false] => Some(ColorScheme::Light),
                [false, true] => Some(ColorScheme::Dark),
                _ => None,
            };
        }
        style.text.apply_element_defaults(element);
        let has_geometry = matches!(
            get_tag(element),
            "circle" | "ellipse" | "foreignObject" | "image" | "path" | "rect"
        );
        for declaration in iter_attribute_declarations(element).chain(declarations) {
            if has_geometry && !declaration.is_attribute {
                style.apply_geometry_property(&declaration, document);
            }
            style.apply_declaration(&declaration, self, document);
        }
        if let Some(opacity) = style.non_inherited.animated_opacity {
            style.non_inherited.opacity = opacity.clamp(0.0, 1.0);
        }
        style.opacity *= style.non_inherited.opacity;
        if is_animated && style.non_inherited.opacity == 0.0 {
            document.record_limitation(Limitation::UnsupportedFeature("animations"));
        }
        style.non_inherited.transform = style
            .non_inherited
            .transform_style
            .compute_matrix(style.viewport.to_rect(), style.text.size);
        style
    }

    /// Makes `self` the style of a marker or `<use>` whose context element has the style `context`.
    pub fn set_context(&mut self, context: &Self) {
        let resolve_current = |paint: Colors| {
            [0, 1].map(|scheme| {
                if paint[scheme] == Color::Current { context.color[scheme] } else { paint[scheme] }
            })
        };
        self.context_paints = [context.fill, context.stroke].map(resolve_current);
        self.opacity = context.opacity;
    }

    /// Sets an opaque fill, so that text has geometry regardless of its paint.
    pub fn make_opaque(&mut self) {
        (self.fill, self.fill_opacity, self.opacity) = ([Color::BLACK; 2], 1.0, 1.0);
    }

    /// Computes the style of a referenced `element`, which inherits from its own ancestors and not
    /// from the referencing element.
    pub fn from_ancestors(element: Element<'a>, viewport: Size, document: &Document<'a>) -> Self {
        let parent = match element.parent_element() {
            Some(parent) => Self::from_ancestors(parent, viewport, document),
            None => Self::initial(viewport),
        };
        document.budget.consume(ELEMENT_STEPS);
        Self { opacity: 1.0, ..parent }.compute_child_style(element, document)
    }

    /// Returns the value of `declaration` in `scheme`, with variables substituted.
    pub fn resolve_value(
        &self,
        declaration: &Declaration<'a>,
        scheme: ColorScheme,
        document: &Document,
    ) -> Option<Cow<'a, str>> {
        declaration.applies_to(scheme).then_some(())?;
        self.variables.substitute(declaration, scheme, &document.budget)
    }

    /// Parses a colour or a paint. A reference to a missing paint server yields its fallback.
    pub fn parse_color(
        &self,
        value: &str,
        scheme: ColorScheme,
        document: &Document,
    ) -> Option<Color> {
        let parse = |value| Color::parse(value, self.forced_scheme.unwrap_or(scheme));
        match value {
            "context-fill" => Some(self.context_paints[0][scheme as usize]),
            "context-stroke" => Some(self.context_paints[1][scheme as usize]),
            _ if parse_url(value).is_some()
                && !document.resolve_reference(value).is_some_and(is_paint_server) =>
            {
                split_components(value).nth(1).map_or(Some(Color::NONE), parse)
            }
            _ => parse(value),
        }
    }

    /// Returns the colours after `declaration`, which replaces `previous` if it is valid.
    fn cascade_colors(
        &self,
        declaration: &Declaration<'a>,
        [previous, inherited, initial]: [Colors; 3],
        document: &Document,
    ) -> Colors {
        let compute = |scheme: ColorScheme| {
            let index = scheme as usize;
            match self.resolve_value(declaration, scheme, document).as_deref() {
                _ if !declaration.applies_to(scheme) => previous[index],
                None | Some("inherit" | "unset") => inherited[index],
                Some("initial") => initial[index],
                // The colour is the last component of the shorthand that is one.
                Some(value) if declaration.name == "background" => split_components(value)
                    .filter_map(|component| {
                        Color::parse(component, self.forced_scheme.unwrap_or(scheme))
                    })
                    .reduce(|first, second| if second == Color::NONE { first } else { second })
                    .unwrap_or(previous[index]),
                Some(value) => self.parse_color(value, scheme, document).unwrap_or(previous[index]),
            }
        };
        let is_scheme_independent = previous[0] == previous[1]
            && declaration.value.starts_with('#')
            && ColorScheme::ALL.iter().all(|&scheme| declaration.applies_to(scheme));
        if is_scheme_independent {
            [compute(ColorScheme::Light); 2]
        } else {
            ColorScheme::ALL.map(compute)
        }
    }

    fn apply_geometry_property(&mut self, declaration: &Declaration<'a>, document: &Document) {
        if let Some(name) = GEOMETRY_PROPERTIES.into_iter().find(|&name| name == declaration.name)
            && let Some(value) = self.resolve_value(declaration, ColorScheme::Light, document)
            && (name == "d" || self.parse_length(&value, 0.0).is_some())
        {
            self.non_inherited.geometry.push((name, value));
        }
    }

    /// Returns the CSS value of `name`, which is one of [`GEOMETRY_PROPERTIES`].
    pub fn find_geometry_property(&self, name: &str) -> Option<&str> {
        let declared = self.non_inherited.geometry.iter().rfind(|(property, _)| *property == name);
        declared.map(|(_, value)| &**value)
    }

    /// Colours are computed for both schemes, all other properties for the light scheme only.
    fn apply_declaration(
        &mut self,
        declaration: &Declaration<'a>,
        parent: &Self,
        document: &Document<'a>,
    ) -> Option<()> {
        let value = || self.resolve_value(declaration, ColorScheme::Light, document);
        let reference =
            || Some(document.resolve_reference(&value().filter(|value| value != "inherit")?));
        let parse_opacity = |inherited: f64| match &*value()? {
            "inherit" => Some(inherited),
            value => Some(parse_number_or_percentage(value)?.clamp(0.0, 1.0)),
        };
        let cascade = |colors| self.cascade_colors(declaration, colors, document);
        let (black, none) = ([Color::BLACK; 2], [Color::NONE; 2]);
        match &*declaration.name {
            "fill" => self.fill = cascade([self.fill, parent.fill, black]),
            "stroke" => {
                let has_server =
                    |value: &Cow<str>| value.starts_with("url(") && value.ends_with(')');
                let server =
                    value().filter(has_server).and_then(|value| document.resolve_reference(&value));
                (self.stroke, self.stroke_server) =
                    (cascade([self.stroke, parent.stroke, none]), server);
            }
            "color" => {
                let colors = cascade([self.color, parent.color, black]);
                self.color = if colors.contains(&Color::Current) { parent.color } else { colors };
            }
            "background" | "background-color" => {
                self.non_inherited.background =
                    cascade([self.non_inherited.background, none, none]);
            }
            "opacity" => self.non_inherited.opacity = parse_opacity(parent.non_inherited.opacity)?,
            "fill-opacity" => self.fill_opacity = parse_opacity(parent.fill_opacity)?,
            "stroke-opacity" => self.stroke_opacity = parse_opacity(parent.stroke_opacity)?,
            "stroke-width" => {
                let width = self.parse_length(&value()?, self.compute_normalized_diagonal());
                self.stroke_width = width.filter(|&width| width >= 0.0)?;
            }
            "stroke-dasharray" => {
                self.is_dashed = has_dash_gaps(&value().filter(|value| value != "inherit")?);
            }
            "fill-rule" => self.even_odd_fill = value()? == "evenodd",
            "clip-rule" => self.even_odd_clip = value()? == "evenodd",
            "display" => self.non_inherited.displayed = value()? != "none",
            "visibility" => self.visible = value().filter(|value| value != "inherit")? == "visible",
            "overflow" => {
                self.non_inherited.clips_overflow = !matches!(&*value()?, "visible" | "auto");
            }
            "vector-effect" => {
                self.non_inherited.has_non_scaling_stroke = value()? == "non-scaling-stroke";
            }
            "mask-type" => self.non_inherited.is_alpha_mask = value()? == "alpha",
            // An element animated along a path has no static position.
            "offset-path" => self.visible &= value()? == "none",
            "marker" => self.markers = [reference()?; 3],
            "marker-start" => self.markers[0] = reference()?,
            "marker-mid" => self.markers[1] = reference()?,
            "marker-end" => self.markers[2] = reference()?,
            "clip-path" if value()?.contains('(') && parse_url(&value()?).is_none() => {
                document.record_limitation(Limitation::UnsupportedFeature("clip-path shapes"));
            }
            "clip-path" => self.non_inherited.clip_path = reference()?,
            "mask" => self.non_inherited.mask = reference()?,
            "filter" => self.non_inherited.filter = reference()?,
            name if TransformStyle::is_transform_property(name) => {
                let value = value()?;
                if !declaration.is_attribute && has_3d_function(&value) {
                    document.record_limitation(Limitation::UnsupportedFeature("3D transforms"));
                }
                self.non_inherited.transform_style.apply_declaration(
                    name,
                    value,
                    declaration.is_attribute,
                );
            }
            name if TextStyle::is_text_property(name) => {
                let value = value().filter(|value| value != "inherit")?;
                self.text.apply_declaration(name, value.trim(), parent.text.size);
            }
            _ => {}
        }
        Some(())
    }

    /// Parses a length into user units, where 100% is `percentage_base`.
    pub fn parse_length(&self, value: &str, percentage_base: f64) -> Option<f64> {
        parse_length(value, self.text.size, percentage_base)
    }

    pub fn resolve_length(&self, length: Length, percentage_base: f64) -> f64 {
        resolve_length(length, self.text.size, percentage_base)
    }

    /// Parses the attribute `name` as a length in user units. Of a list, returns the first.
    pub fn parse_length_attribute(&self, element: Element, name: &str) -> Option<f64> {
        let percentage_base = match name {
            "r" => self.compute_normalized_diagonal(),
            _ if name.contains(['y', 'Y']) || name.ends_with("eight") => self.viewport.height,
            _ => self.viewport.width,
        };
        if let Some(value) = self.find_geometry_property(name) {
            return self.parse_length(value, percentage_base);
        }
        let value = element.attribute(name)?;
        self.parse_length(value, percentage_base).or_else(|| {
            let first_length = svgtypes::LengthListParser::from(value.trim_start()).next()?;
            Some(self.resolve_length(first_length.ok()?, percentage_base))
        })
    }

    fn compute_normalized_diagonal(&self) -> f64 {
        self.viewport.to_vec2().hypot() / std::f64::consts::SQRT_2
    }

    /// Resolves `currentColor` and opacity. Returns `None` unless the paint is a solid colour.
    pub fn resolve_paint(&self, colors: Colors, opacity: f64) -> Option<SchemeColors> {
        let [light, dark] = [0, 1].map(|scheme| {
            let color = if colors[scheme] == Color::Current { self.color } else { colors };
            let Color::Solid(Rgba([red, green, blue, alpha])) = color[scheme] else { return None };
            Some(Rgba([
                red,
                green,
                blue,
                Rgba::quantise_channel(f64::from(alpha) / 255.0 * opacity * self.opacity),
            ]))
        });
        Some(SchemeColors { light: light?, dark: dark? })
    }

    /// Whether painting with `colors` at `opacity` is visible in either scheme.
    pub fn is_paint_visible(&self, colors: Colors, opacity: f64) -> bool {
        let is_visible =
            |paint: SchemeColors| paint.light.alpha() > 0.0 || paint.dark.alpha() > 0.0;
        self.visible
            && opacity * self.opacity > 0.0
            && self.resolve_paint(colors, opacity).is_none_or(is_visible)
    }
}

fn is_paint_server(element: Element) -> bool {
    matches!(get_tag(element), "linearGradient" | "radialGradient" | "pattern")
}

/// Whether `dash_array` has a gap of non-zero length. A list of odd length is repeated.
fn has_dash_gaps(dash_array: &str) -> bool {
    let lengths: Vec<_> =
        svgtypes::LengthListParser::from(dash_array).map_while(Result::ok).collect();
    lengths.repeat(2).iter().skip(1).step_by(2).any(|gap| gap.number > 0.0)
}
