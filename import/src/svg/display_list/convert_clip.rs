//! Applies the `clip-path`, `mask` and `overflow` of an element to its display items.

use std::rc::Rc;

use kurbo::{Affine, Rect, Shape, Size};

use crate::svg::display_list::clip::{ClipMode, ClipRegion};
use crate::svg::display_list::convert::{ClipTarget, Converter, Mode};
use crate::svg::display_list::convert_shape::build_area_item;
use crate::svg::document::style::ComputedStyle;
use crate::svg::element::{Element, get_tag};
use crate::svg::error::SvgError;

/// The work to test one item against a clip region, in steps.
const CLIP_STEPS: usize = 50;
/// The initial `x`, `y`, `width` and `height` of a mask, as fractions of its reference box.
const DEFAULT_MASK_REGION: [(&str, f64); 4] =
    [("x", -0.1), ("y", -0.1), ("width", 1.2), ("height", 1.2)];

impl<'a> Converter<'a, '_> {
    /// Applies the clip path and the mask that `style` references to `target`.
    pub(super) fn apply_clips(
        &mut self,
        style: &ComputedStyle<'a>,
        target: ClipTarget<'a, '_>,
    ) -> Result<(), SvgError> {
        let references =
            [(style.non_inherited.clip_path, "clipPath"), (style.non_inherited.mask, "mask")];
        for (reference, tag) in references {
            let is_usable =
                |clip: &Element| get_tag(*clip) == tag && !self.ancestors.contains(clip);
            if let Some(clip) = reference.filter(is_usable)
                && self.items.len() > target.first_index
            {
                self.apply_clip(clip, target)?;
            }
        }
        Ok(())
    }

    fn apply_clip(
        &mut self,
        clip: Element<'a>,
        target: ClipTarget<'a, '_>,
    ) -> Result<(), SvgError> {
        let style = ComputedStyle::from_ancestors(clip, target.style.viewport, self.document);
        if !style.non_inherited.displayed {
            return Ok(());
        }
        let is_mask = get_tag(clip) == "mask";
        let content_units =
            clip.attribute(if is_mask { "maskContentUnits" } else { "clipPathUnits" });
        let is_content_relative = content_units == Some("objectBoundingBox");
        let is_region_relative = is_mask && clip.attribute("maskUnits") != Some("userSpaceOnUse");
        let object_box = if is_content_relative || is_region_relative {
            self.measure_object(target.element, target.style)?
        } else {
            Rect::ZERO
        };
        let from_unit_box = Affine::translate(object_box.origin().to_vec2())
            .pre_scale_non_uniform(object_box.width(), object_box.height());
        let select_units = |is_relative| if is_relative { from_unit_box } else { Affine::IDENTITY };
        let own_transform = if is_mask { Affine::IDENTITY } else { style.non_inherited.transform };
        let content_transform =
            target.transform * own_transform * select_units(is_content_relative);
        let region = self.build_region(clip, &style, content_transform)?;
        self.clip_items(target.first_index, &region);
        if is_mask {
            let transform = target.transform * select_units(is_region_relative);
            self.clip_to_viewport(
                target.first_index,
                parse_mask_region(clip, &style, is_region_relative),
                transform,
            );
        }
        self.enter(clip)?;
        self.apply_clips(&style, target)?;
        self.ancestors.pop();
        Ok(())
    }

    fn build_region(
        &mut self,
        clip: Element<'a>,
        style: &ComputedStyle<'a>,
        transform: Affine,
    ) -> Result<Rc<ClipRegion>, SvgError> {
        if let Some((cached_transform, region)) = self.clip_cache.get(&clip.id())
            && *cached_transform == transform
        {
            return Ok(Rc::clone(region));
        }
        let is_mask = get_tag(clip) == "mask";
        let children = clip.children().filter(|&child| {
            is_mask || !matches!(get_tag(child), "g" | "a" | "svg" | "switch" | "image")
        });
        let content = self
            .collect_items(if is_mask { Mode::Paint } else { Mode::ClipPath }, |converter| {
                converter.convert_nodes(clip, children, style, transform)
            })?;
        let is_luminance = is_mask && !style.non_inherited.is_alpha_mask;
        let region = Rc::new(ClipRegion::new(
            content,
            if is_luminance { ClipMode::Luminance } else { ClipMode::Alpha },
        ));
        self.clip_cache.insert(clip.id(), (transform, Rc::clone(&region)));
        Ok(region)
    }

    /// Clips the items from `first_index` on to `viewport`, which `transform` maps to the canvas.
    pub(super) fn clip_to_viewport(
        &mut self,
        first_index: usize,
        viewport: Rect,
        transform: Affine,
    ) {
        let inverse = transform.inverse();
        let is_contained = self.items[first_index..].iter().all(|display_item| {
            viewport.contains_rect(inverse.transform_rect_bbox(display_item.item.bounds()))
        });
        if !is_contained && self.mode != Mode::BoundingBox {
            let area = (transform.determinant() != 0.0)
                .then(|| build_area_item(transform * viewport.to_path(0.0)));
            self.clip_items(first_index, &ClipRegion::new(area, ClipMode::Alpha));
        }
    }

    fn clip_items(&mut self, first_index: usize, region: &ClipRegion) {
        let budget = &self.document.budget;
        self.items
            .extract_if(first_index.., |display_item| {
                !(budget.consume(CLIP_STEPS) && region.clip_item(&mut display_item.item, budget))
            })
            .for_each(drop);
    }
}

/// Returns the rectangle outside which `mask` hides everything. If it `is_relative`, the unit is the
/// bounding box of the masked element.
fn parse_mask_region(mask: Element, style: &ComputedStyle, is_relative: bool) -> Rect {
    let Size { width, height } = if is_relative { Size::new(1.0, 1.0) } else { style.viewport };
    let [x, y, width, height] = DEFAULT_MASK_REGION.map(|(name, default_fraction)| {
        let base = if matches!(name, "x" | "width") { width } else { height };
        let length = mask.attribute(name).and_then(|value| style.parse_length(value, base));
        length.unwrap_or(default_fraction * base)
    });
    Rect::new(x, y, x + width.max(0.0), y + height.max(0.0))
}
