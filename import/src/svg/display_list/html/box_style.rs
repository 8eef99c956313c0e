//! The CSS box properties of an HTML element.

use std::rc::Rc;

use kurbo::{Insets, Rect};
use railcheck_diagram::Limitation;
use taffy::{
    AlignContent, AlignItems, AlignmentSafety, BoxSizing, Dimension, FlexDirection, FlexWrap,
    LengthPercentage, LengthPercentageAuto, Overflow, Position, Style,
};

use crate::svg::css::color::Color;
use crate::svg::css::scheme::ColorScheme;
use crate::svg::css::syntax::split_components;
use crate::svg::document::Document;
use crate::svg::document::html_defaults::{is_html, iter_html_defaults};
use crate::svg::document::style::{Colors, ComputedStyle};
use crate::svg::element::{Element, get_tag};

/// The order of the values of a shorthand such as `margin`.
const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];
/// `border-width: medium`, in px.
const DEFAULT_BORDER_WIDTH: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Display {
    None,
    Inline,
    Block,
    /// `inline-block` or `inline-flex`.
    AtomicInline,
    Table,
    TableRowGroup,
    TableRow,
    TableCell,
}

pub(super) struct BoxStyle {
    pub display: Display,
    pub layout: Style,
    pub clips_overflow: bool,
    pub border_spacing: f32,
    collapses_borders: bool,
    /// In the order of [`SIDES`].
    borders: [Border; 4],
}

#[derive(Clone, Copy)]
struct Border {
    width: f64,
    is_drawn: bool,
    colors: Colors,
}

/// A background, or one side of a border.
pub(crate) struct FilledRect<'a> {
    pub rect: Rect,
    pub colors: Colors,
    pub style: Rc<ComputedStyle<'a>>,
}

/// The background and borders of a box.
pub(super) struct BoxPaint<'a> {
    style: Rc<ComputedStyle<'a>>,
    borders: [Border; 4],
}

#[derive(Clone, Copy)]
enum Length {
    Auto,
    Px(f32),
    Fraction(f32),
}

#[expect(clippy::cast_possible_truncation, reason = "`taffy` computes in `f32`")]
pub(super) fn to_f32(value: f64) -> f32 {
    value as f32
}

impl BoxStyle {
    pub fn compute<'a>(
        element: Element<'a>,
        style: &ComputedStyle<'a>,
        document: &Document<'a>,
    ) -> Self {
        let mut result = Self {
            display: Display::Inline,
            layout: Style {
                display: taffy::Display::Block,
                box_sizing: BoxSizing::ContentBox,
                ..Style::DEFAULT
            },
            clips_overflow: get_tag(element) == "foreignObject",
            border_spacing: 0.0,
            collapses_borders: false,
            borders: [Border::INITIAL; 4],
        };
        let mut apply = |name: &str, value: &str| {
            let feature = match (name, value) {
                ("display", "grid" | "inline-grid") => Some("CSS grid layout"),
                ("float", "left" | "right") => Some("CSS floats"),
                _ => None,
            };
            if let Some(feature) = feature {
                document.record_limitation(Limitation::UnsupportedFeature(feature));
            }
            result.apply_declaration(name, value, style, document);
        };
        if is_html(element) || get_tag(element) == "svg" {
            iter_html_defaults(element).for_each(|(name, value)| apply(name, value));
        } else if let Some(value) = element.attribute("overflow") {
            apply("overflow", value);
        }
        for declaration in document.sheet.match_declarations(element, &document.budget) {
            if let Some(value) = style.resolve_value(&declaration, ColorScheme::Light, document) {
                apply(&declaration.name, value.trim());
            }
        }
        let [top, right, bottom, left] =
            result.borders.map(|border| LengthPercentage::length(to_f32(border.get_width())));
        result.layout.border = taffy::Rect { left, right, top, bottom };
        if result.collapses_borders {
            result.border_spacing = -to_f32(result.borders[0].get_width());
        }
        result
    }

    fn apply_declaration(
        &mut self,
        name: &str,
        value: &str,
        style: &ComputedStyle,
        document: &Document,
    ) -> Option<()> {
        let layout = &mut self.layout;
        let parse_length = || Length::parse(value, style);
        let parse_size = || match value {
            "fit-content" => Some(Dimension::fit_content()),
            "max-content" => Some(Dimension::max_content()),
            "min-content" => Some(Dimension::min_content()),
            _ => Some(parse_length()?.to_length_or_auto().into()),
        };
        match name {
            "display" => self.apply_display(value),
            "float" if value != "none" && self.display != Display::None => {
                self.display = Display::AtomicInline;
            }
            // Lines flow through the box of such a float, so it must not push them down.
            "shape-outside" if value != "none" => layout.position = Position::Absolute,
            "position" => {
                layout.position = match value {
                    "absolute" | "fixed" => Position::Absolute,
                    "relative" => Position::Relative,
                    _ => Position::Static,
                };
            }
            "box-sizing" if value == "border-box" => layout.box_sizing = BoxSizing::BorderBox,
            "box-sizing" => layout.box_sizing = BoxSizing::ContentBox,
            "overflow" | "overflow-x" | "overflow-y" => {
                self.clips_overflow = value != "visible";
                let overflow =
                    if self.clips_overflow { Overflow::Hidden } else { Overflow::Visible };
                layout.overflow = taffy::Point { x: overflow, y: overflow };
            }
            "width" => layout.size.width = parse_size()?,
            "height" => layout.size.height = parse_size()?,
            "flex-basis" => layout.flex_basis = parse_size()?,
            "min-width" => layout.min_size.width = parse_length()?.to_length_or_auto(),
            "min-height" => layout.min_size.height = parse_length()?.to_length_or_auto(),
            "max-width" => layout.max_size.width = parse_length()?.to_length_or_auto(),
            "max-height" => layout.max_size.height = parse_length()?.to_length_or_auto(),
            "border-collapse" => self.collapses_borders = value == "collapse",
            "border-spacing" => self.border_spacing = to_f32(style.parse_length(value, 0.0)?),
            _ if SIDES.contains(&name) => {
                *get_side(&mut layout.inset, name)? = parse_length()?.to_length_or_auto();
            }
            _ => match name.split_once('-').unwrap_or((name, "")) {
                ("margin", side) => set_sides(&mut layout.margin, side, value, |value| {
                    Some(Length::parse(value, style)?.to_length_or_auto())
                })?,
                ("padding", side) => set_sides(&mut layout.padding, side, value, |value| {
                    Length::parse(value, style)?.to_length()
                })?,
                ("border", longhand) => self.apply_border(longhand, value, style, document)?,
                _ => apply_flex_declaration(layout, name, value, style)?,
            },
        }
        Some(())
    }

    fn apply_display(&mut self, value: &str) {
        self.display = match value {
            "none" => Display::None,
            "inline" | "contents" => Display::Inline,
            "table" => Display::Table,
            "table-row" => Display::TableRow,
            "table-cell" => Display::TableCell,
            _ if value.starts_with("inline") => Display::AtomicInline,
            _ if value.ends_with("-group") => Display::TableRowGroup,
            _ => Display::Block,
        };
        self.layout.display =
            if value.ends_with("flex") { taffy::Display::Flex } else { taffy::Display::Block };
    }

    /// Applies the property `border-{longhand}`.
    fn apply_border(
        &mut self,
        longhand: &str,
        value: &str,
        style: &ComputedStyle,
        document: &Document,
    ) -> Option<()> {
        let side = SIDES.iter().position(|side| longhand.starts_with(side));
        let component =
            longhand[side.map_or(0, |side| SIDES[side].len())..].trim_start_matches('-');
        let tokens: Vec<&str> = split_components(value).collect();
        for index in side.map_or(0..SIDES.len(), |side| side..side + 1) {
            let border = &mut self.borders[index];
            match component {
                "" => {
                    *border = Border::INITIAL;
                    for token in &tokens {
                        border.apply_token(token, style, document);
                    }
                }
                "width" | "style" | "color" => {
                    border.apply_token(expand_shorthand(&tokens)?[index], style, document);
                }
                _ => return None,
            }
        }
        Some(())
    }

    /// Returns `None` if the box has no background or border.
    pub fn build_paint<'a>(&self, style: &Rc<ComputedStyle<'a>>) -> Option<BoxPaint<'a>> {
        let has_border = self.borders.iter().any(|border| border.get_width() > 0.0);
        (has_border || style.is_paint_visible(style.non_inherited.background, 1.0))
            .then(|| BoxPaint { style: Rc::clone(style), borders: self.borders })
    }

    /// Returns the padding and borders of an inline box. Percentages count as zero.
    pub fn compute_inline_insets(&self) -> Insets {
        let taffy::Rect { left, right, top, bottom } = self.layout.padding;
        let [top, right, bottom, left] = [(top, 0), (right, 1), (bottom, 2), (left, 3)]
            .map(|(padding, side)| get_px(padding.into()) + self.borders[side].get_width());
        Insets::new(left, top, right, bottom)
    }
}

/// Returns `length` in px, or zero if it is a percentage or `auto`.
pub(super) fn get_px(length: LengthPercentageAuto) -> f64 {
    length.resolve_to_option(0.0, |_, _| 0.0).unwrap_or(0.0).into()
}

fn apply_flex_declaration(
    layout: &mut Style,
    name: &str,
    value: &str,
    style: &ComputedStyle,
) -> Option<()> {
    let keyword = value.rsplit(' ').next()?.trim_start_matches("flex-");
    let safety =
        if value.starts_with("safe") { AlignmentSafety::Safe } else { AlignmentSafety::Unsafe };
    let parse_item_alignment = || {
        let alignment = match keyword {
            "start" => AlignItems::FLEX_START,
            "end" => AlignItems::FLEX_END,
            "center" => AlignItems::CENTER,
            "baseline" => return Some(AlignItems::BASELINE),
            "stretch" | "normal" => return Some(AlignItems::STRETCH),
            _ => return None,
        };
        Some(alignment.with_safety(safety))
    };
    let parse_content_alignment = || {
        Some(match keyword {
            "start" | "left" => AlignContent::FLEX_START.with_safety(safety),
            "end" | "right" => AlignContent::FLEX_END.with_safety(safety),
            "center" => AlignContent::CENTER.with_safety(safety),
            "space-between" => AlignContent::SPACE_BETWEEN,
            "space-around" => AlignContent::SPACE_AROUND,
            "space-evenly" => AlignContent::SPACE_EVENLY,
            _ => return None,
        })
    };
    let parse_factor = |value: &str| value.parse().ok().filter(|factor: &f32| factor.is_finite());
    let parse_gap = |value| Length::parse(value, style)?.to_length();
    match name {
        "align-items" => layout.align_items = parse_item_alignment()?,
        "align-self" => layout.align_self = parse_item_alignment(),
        "align-content" => layout.align_content = parse_content_alignment()?,
        "justify-content" => layout.justify_content = parse_content_alignment()?,
        "flex-direction" => {
            layout.flex_direction = match value {
                "column" => FlexDirection::Column,
                "column-reverse" => FlexDirection::ColumnReverse,
                "row-reverse" => FlexDirection::RowReverse,
                _ => FlexDirection::Row,
            };
        }
        "flex-wrap" if value == "wrap" => layout.flex_wrap = FlexWrap::Wrap,
        "flex-grow" => layout.flex_grow = parse_factor(value)?,
        "flex-shrink" => layout.flex_shrink = parse_factor(value)?,
        "flex" if value == "none" => layout.flex_shrink = 0.0,
        "flex" => {
            let mut tokens = value.split(' ').peekable();
            let mut next_factor =
                || parse_factor(tokens.next_if(|token| parse_factor(token).is_some())?);
            (layout.flex_grow, layout.flex_shrink) =
                (next_factor().unwrap_or(1.0), next_factor().unwrap_or(1.0));
            layout.flex_basis =
                Length::parse(tokens.next().unwrap_or("0%"), style)?.to_length_or_auto().into();
        }
        "row-gap" => layout.gap.height = parse_gap(value)?,
        "column-gap" => layout.gap.width = parse_gap(value)?,
        "gap" => {
            let (row, column) = value.split_once(' ').unwrap_or((value, value));
            layout.gap = taffy::Size { width: parse_gap(column)?, height: parse_gap(row)? };
        }
        _ => return None,
    }
    Some(())
}

fn get_side<'r, T>(rect: &'r mut taffy::Rect<T>, side: &str) -> Option<&'r mut T> {
    Some(match side {
        "top" | "block-start" => &mut rect.top,
        "right" | "inline-end" => &mut rect.right,
        "bottom" | "block-end" => &mut rect.bottom,
        "left" | "inline-start" => &mut rect.left,
        _ => return None,
    })
}

/// Sets `side` of `rect`, or all sides from a shorthand if `side` is empty.
fn set_sides<T: Copy>(
    rect: &mut taffy::Rect<T>,
    side: &str,
    value: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Option<()> {
    if side.is_empty() {
        let values: Option<Vec<T>> = split_components(value).map(parse).collect();
        let [top, right, bottom, left] = expand_shorthand(&values?)?;
        *rect = taffy::Rect { left, right, top, bottom };
    } else {
        *get_side(rect, side)? = parse(value)?;
    }
    Some(())
}

/// Expands one to four values to the order of [`SIDES`].
fn expand_shorthand<T: Copy>(values: &[T]) -> Option<[T; 4]> {
    Some(match *values {
        [all] => [all; 4],
        [vertical, horizontal] => [vertical, horizontal, vertical, horizontal],
        [top, horizontal, bottom] => [top, horizontal, bottom, horizontal],
        _ => values.try_into().ok()?,
    })
}

impl Length {
    fn parse(value: &str, style: &ComputedStyle) -> Option<Self> {
        if matches!(value, "auto" | "none" | "initial") {
            return Some(Self::Auto);
        }
        let length = Some(to_f32(style.parse_length(value, 1.0)?)).filter(|px| px.is_finite())?;
        Some(if value.ends_with('%') { Self::Fraction(length) } else { Self::Px(length) })
    }

    fn to_length(self) -> Option<LengthPercentage> {
        match self {
            Self::Auto => None,
            Self::Px(px) => Some(LengthPercentage::length(px)),
            Self::Fraction(fraction) => Some(LengthPercentage::percent(fraction)),
        }
    }

    fn to_length_or_auto(self) -> LengthPercentageAuto {
        self.to_length().map_or(LengthPercentageAuto::auto(), Into::into)
    }
}

impl Border {
    const INITIAL: Self =
        Self { width: DEFAULT_BORDER_WIDTH, is_drawn: false, colors: [Color::Current; 2] };

    fn get_width(self) -> f64 {
        if self.is_drawn { self.width } else { 0.0 }
    }

    /// Applies a width, a line style or a colour.
    fn apply_token(&mut self, token: &str, style: &ComputedStyle, document: &Document) {
        match token {
            "none" | "hidden" => self.is_drawn = false,
            "solid" | "dashed" | "dotted" | "double" | "inset" | "outset" | "groove" | "ridge" => {
                self.is_drawn = true;
            }
            "thin" => self.width = 1.0,
            _ => match style.parse_length(token, 0.0) {
                Some(width) => self.width = width.max(0.0),
                None => {
                    self.colors = ColorScheme::ALL.map(|scheme| {
                        style
                            .parse_color(token, scheme, document)
                            .unwrap_or(self.colors[scheme as usize])
                    });
                }
            },
        }
    }
}

impl<'a> BoxPaint<'a> {
    /// Appends the parts inside `clip` of the background and borders of the border box `rect`.
    pub fn paint(&self, rect: Rect, clip: Option<Rect>, output: &mut Vec<FilledRect<'a>>) {
        let [top, right, bottom, left] = self.borders.map(Border::get_width);
        let sides = [
            Rect { y1: rect.y0 + top, ..rect },
            Rect { x0: rect.x1 - right, ..rect },
            Rect { y0: rect.y1 - bottom, ..rect },
            Rect { x1: rect.x0 + left, ..rect },
        ];
        let borders = sides.into_iter().zip(self.borders.map(|border| border.colors));
        for (rect, colors) in
            [(rect, self.style.non_inherited.background)].into_iter().chain(borders)
        {
            let rect = clip.map_or(rect, |clip| rect.intersect(clip));
            if rect.area() > 0.0 && self.style.is_paint_visible(colors, 1.0) {
                output.push(FilledRect { rect, colors, style: Rc::clone(&self.style) });
            }
        }
    }
}
