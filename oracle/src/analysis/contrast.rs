//! The WCAG contrast between a scene item and the shapes behind it.

use std::rc::Rc;

use itertools::Itertools;
use kurbo::Point;
use railcheck_diagram::{Rgba, SceneItem, SchemeColors};
use rustc_hash::FxHashMap;

use super::scene_index::FillIndex;
use crate::context::Context;

/// The contrast ratio below which an item barely differs from its background.
pub(crate) const MAX_FAINT_RATIO: f64 = 1.5;
/// The term that the WCAG contrast ratio adds to both relative luminances.
const FLARE_LUMINANCE: f64 = 0.05;
/// The transparency below which a stack of colours counts as opaque.
const MAX_OPAQUE_TRANSPARENCY: f64 = 0.05;

/// The composited colours of an item and of its background, and their contrast ratio.
#[derive(Clone, Copy)]
pub(crate) struct Contrast {
    pub colors: [Rgba; 2],
    /// Infinite if a colour is unknown.
    pub ratio: f64,
}

impl Contrast {
    const UNKNOWN: Self = Self { colors: [Rgba([0; 4]); 2], ratio: f64::INFINITY };

    pub fn new(colors: [Rgba; 2]) -> Self {
        let [a, b] = colors.map(|color| color.luminance() + FLARE_LUMINANCE);
        Self { colors, ratio: a.max(b) / a.min(b) }
    }
}

/// The contrast in the light and in the dark scheme.
pub(crate) type SchemeContrasts = [Contrast; 2];

pub(crate) fn select_lowest([light, dark]: SchemeContrasts) -> Contrast {
    if dark.ratio < light.ratio { dark } else { light }
}

pub(crate) fn select_highest(a: SchemeContrasts, b: SchemeContrasts) -> SchemeContrasts {
    [0, 1].map(|scheme| if b[scheme].ratio > a[scheme].ratio { b[scheme] } else { a[scheme] })
}

pub(crate) struct ContrastCalculator<'a> {
    context: &'a Context<'a>,
    fills: Rc<FillIndex>,
    /// The ratios of each stack of colours, from front to back. A diagram has few distinct stacks.
    cache: FxHashMap<Vec<Option<SchemeColors>>, SchemeContrasts>,
}

impl<'a> ContrastCalculator<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, fills: context.shared(FillIndex::new), cache: FxHashMap::default() }
    }

    /// Returns the contrast between the item at `item_index` and the shapes behind it at `point`
    /// that satisfy `is_background`.
    pub fn compute_contrasts(
        &mut self,
        item_index: usize,
        point: Point,
        is_background: impl Fn(&SceneItem) -> bool,
    ) -> SchemeContrasts {
        let scene = self.context.scene;
        let layers: Vec<_> = self
            .fills
            .find_containing(self.context, point, |index| {
                index < item_index && is_background(&scene.items[index])
            })
            .chain([item_index])
            .sorted_unstable()
            .rev()
            .map(|index| scene.items[index].colors)
            .chain([scene.background])
            .collect();
        if let Some(contrasts) = self.cache.get(&layers) {
            return *contrasts;
        }
        let schemes: [fn(SchemeColors) -> Rgba; 2] = [|colors| colors.light, |colors| colors.dark];
        let contrasts = schemes.map(|select_color| {
            let [foreground, background] = [&layers[..], &layers[1..]]
                .map(|stack| composite_layers(stack.iter().map(|colors| colors.map(select_color))));
            foreground
                .zip(background)
                .map_or(Contrast::UNKNOWN, |colors| Contrast::new(colors.into()))
        });
        self.cache.insert(layers, contrasts);
        contrasts
    }
}

/// Composites `layers` from front to back. Returns `None` if an unknown
/// colour is visible or the result is not opaque.
fn composite_layers(layers: impl Iterator<Item = Option<Rgba>>) -> Option<Rgba> {
    let (mut premultiplied, mut transparency) = ([0.0; 3], 1.0);
    for layer in layers {
        let layer = layer?;
        for (sum, channel) in premultiplied.iter_mut().zip(layer.0) {
            *sum += transparency * layer.alpha() * f64::from(channel) / f64::from(u8::MAX);
        }
        transparency *= 1.0 - layer.alpha();
        if transparency < MAX_OPAQUE_TRANSPARENCY {
            let [red, green, blue] =
                premultiplied.map(|sum| Rgba::quantise_channel(sum / (1.0 - transparency)));
            return Some(Rgba([red, green, blue, u8::MAX]));
        }
    }
    None
}

/// Returns the ratio of [`ContrastCalculator::compute_contrasts`] in the colour scheme where it is
/// higher. It is infinite if a colour is unknown.
pub(crate) fn measure_contrast(
    context: &Context,
    item_index: usize,
    point: Point,
    is_background: impl Fn(&SceneItem) -> bool,
) -> f64 {
    let [light, dark] =
        ContrastCalculator::new(context).compute_contrasts(item_index, point, is_background);
    light.ratio.max(dark.ratio)
}
