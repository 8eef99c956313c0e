//! Additional examples for the rules on scene items. Each covers one threshold or exemption.

use kurbo::{Affine, Circle, Ellipse, Rect, Shape};
use railcheck_diagram::{
    DiagramBuilder, ElementRef, Geometry, NodeId, NodeKind, Rgba, Role, SceneItem, SchemeColors,
    StrokeStyle, TextRun,
};

use super::{add_line_edge, add_section, build_variant};
use crate::Rule;

const TEXT_BOUNDS: (f64, f64, f64, f64) = (45.0, 14.0, 115.0, 26.0);

pub(super) fn list_variants() -> Vec<Rule> {
    [
        list_strike_variants(),
        list_occlusion_variants(),
        list_marker_variants(),
        list_overlap_variants(),
        list_overflow_variants(),
        list_contrast_variants(),
    ]
    .concat()
}

fn build_gray(intensity: f64, alpha: f64) -> SchemeColors {
    let [intensity, alpha] = [intensity, alpha].map(Rgba::quantise_channel);
    SchemeColors {
        light: Rgba([intensity, intensity, intensity, alpha]),
        dark: Rgba([intensity, intensity, intensity, alpha]),
    }
}

fn add_shape(
    builder: &mut DiagramBuilder,
    role: Role,
    node: Option<usize>,
    bounds: Rect,
) -> &mut DiagramBuilder {
    let geometry = Geometry::Shape { path: bounds.to_path(0.0), outline_width: 0.0 };
    builder.item(SceneItem {
        role,
        owner: node.map(|node| ElementRef::Node(NodeId(node))),
        geometry,
        colors: None,
        stroke_style: StrokeStyle::default(),
    })
}

fn edit_last_text(
    builder: &mut DiagramBuilder,
    edit_run: impl FnOnce(&mut TextRun),
) -> &mut DiagramBuilder {
    builder.edit(|diagram| {
        let Geometry::Text(run) = &mut diagram.scene.items.last_mut().unwrap().geometry else {
            panic!("the last scene item is not text")
        };
        edit_run(run);
    })
}

/// Halves the font size of the last text and doubles the scale of its transform.
fn scale_last_text(builder: &mut DiagramBuilder) -> &mut DiagramBuilder {
    edit_last_text(builder, |run| {
        (run.font_size, run.glyph_bounds) =
            (run.font_size / 2.0, run.glyph_bounds.scale_from_origin(0.5));
        run.transform *= Affine::scale(2.0);
    })
}

/// Adds two nodes and a horizontal edge that ends at (`x`, `y`).
fn add_horizontal_edge(builder: &mut DiagramBuilder, x: f64, y: f64) -> &mut DiagramBuilder {
    builder.node("a", (0.0, 0.0, 20.0, 40.0)).node("b", (140.0, 0.0, 160.0, 40.0));
    builder.edge("a", "b", [(20.0, y), (x, y)])
}

fn list_strike_variants() -> Vec<Rule> {
    vec![
        build_variant("label-strike", &[48.6], &[48.4], |builder, x| {
            add_horizontal_edge(builder, x, 20.0).label("Text", TEXT_BOUNDS)
        }),
        build_variant("label-strike", &[48.6], &[48.4], |builder, x| {
            scale_last_text(add_horizontal_edge(builder, x, 20.0).label("Text", TEXT_BOUNDS))
        }),
        build_variant("label-strike", &[25.4], &[25.6], |builder, y| {
            scale_last_text(add_horizontal_edge(builder, 140.0, y).label("Text", TEXT_BOUNDS))
        }),
        // A wider stroke intersects the text from a greater distance.
        build_variant("label-strike", &[26.4], &[26.6], |builder, y| {
            add_horizontal_edge(builder.metro(), 140.0, y).label("Text", TEXT_BOUNDS)
        }),
        build_variant("label-strike", &[0.0], &[1.0], |builder, is_watermark| {
            let role = if is_watermark > 0.0 { Role::Decoration } else { Role::Title };
            add_horizontal_edge(builder, 140.0, 20.0).text(role, "Text", TEXT_BOUNDS)
        }),
        build_variant("label-strike", &[0.26], &[0.24], |builder, alpha| {
            add_horizontal_edge(builder, 140.0, 20.0)
                .colors(build_gray(0.0, alpha))
                .label("Text", TEXT_BOUNDS)
        }),
    ]
}

fn list_occlusion_variants() -> Vec<Rule> {
    fn add_panel(builder: &mut DiagramBuilder, role: Role) -> &mut DiagramBuilder {
        add_shape(builder, role, None, Rect::new(40.0, 10.0, 120.0, 30.0))
    }
    vec![
        build_variant("label-strike", &[0.74, 0.0], &[0.76], |builder, alpha| {
            add_horizontal_edge(builder, 140.0, 20.0);
            add_panel(builder, Role::Decoration)
                .colors(build_gray(1.0, alpha))
                .label("Text", TEXT_BOUNDS)
        }),
        // The alphas of two translucent shapes accumulate.
        build_variant("label-strike", &[0.48], &[0.52], |builder, alpha| {
            add_panel(add_horizontal_edge(builder, 140.0, 20.0), Role::Decoration)
                .colors(build_gray(1.0, alpha));
            add_panel(builder, Role::Decoration)
                .colors(build_gray(1.0, alpha))
                .label("Text", TEXT_BOUNDS)
        }),
        build_variant("label-strike", &[0.0], &[1.0], |builder, is_in_front| {
            add_horizontal_edge(add_panel(builder, Role::Decoration), 140.0, 20.0)
                .label("Text", TEXT_BOUNDS);
            if is_in_front > 0.0 { add_panel(builder, Role::Decoration) } else { builder }
        }),
        // A circle does not occlude the corner of its bounding box.
        build_variant("label-strike", &[100.0], &[145.0], |builder, radius| {
            let path = Circle::new((140.0, 120.0), radius).to_path(0.1);
            let geometry = Geometry::Shape { path, outline_width: 0.0 };
            add_horizontal_edge(builder, 140.0, 21.0).label("Text", TEXT_BOUNDS).item(SceneItem {
                role: Role::Icon,
                owner: None,
                geometry,
                colors: None,
                stroke_style: StrokeStyle::default(),
            })
        }),
        // In a layout, a group's box is not filled.
        build_variant("label-strike", &[0.0], &[1.0], |builder, is_solid| {
            let role = if is_solid > 0.0 { Role::Icon } else { Role::GroupBox };
            add_panel(add_horizontal_edge(builder, 140.0, 20.0).label("Text", TEXT_BOUNDS), role)
        }),
    ]
}

fn list_marker_variants() -> Vec<Rule> {
    /// Adds an interchange from (50, -40) to (50, 40).
    fn add_interchange(builder: &mut DiagramBuilder) -> &mut DiagramBuilder {
        builder.metro().station("x", (50.0, -40.0));
        add_shape(builder, Role::Bar, Some(0), Rect::new(48.0, -40.0, 52.0, 40.0))
    }
    const HORIZONTAL_ROUTE: &[(f64, f64)] = &[(0.0, 0.0), (100.0, 0.0)];
    vec![
        build_variant("marker-cross", &[0.0], &[1.0], |builder, is_connected| {
            add_line_edge(builder, ["a", "b", "dna"], HORIZONTAL_ROUTE);
            add_line_edge(
                builder,
                ["c", "d", if is_connected > 0.0 { "dna" } else { "rna" }],
                &[(50.0, 0.0), (50.0, 60.0)],
            )
        }),
        // The same, where a stroke belongs to its edge and not to its line.
        build_variant("marker-cross", &[0.0], &[1.0], |builder, is_connected| {
            add_line_edge(
                builder,
                ["c", "d", if is_connected > 0.0 { "dna" } else { "rna" }],
                &[(50.0, 0.0), (50.0, 60.0)],
            );
            add_line_edge(builder, ["a", "b", "dna"], HORIZONTAL_ROUTE).edit(|diagram| {
                diagram.scene.items.last_mut().unwrap().owner = Some(ElementRef::Edge(1));
            })
        }),
        build_variant("marker-cross", &[5.3, 0.0], &[5.6], |builder, y| {
            add_line_edge(builder, ["a", "b", "dna"], HORIZONTAL_ROUTE).station("c", (50.0, y))
        }),
        build_variant("marker-cross", &[55.5], &[56.5], |builder, x| {
            add_interchange(builder).station("c", (x, 0.0))
        }),
        // A line may pass under the bar, but not under a marker.
        build_variant("marker-cross", &[-40.0], &[0.0], |builder, y| {
            add_line_edge(add_interchange(builder), ["a", "b", "dna"], &[(0.0, y), (100.0, y)])
        }),
        build_variant("node-overlap", &[-36.0], &[0.0], |builder, y| {
            add_interchange(builder).station("c", (50.0, y))
        }),
        // The bounding boxes of circles may intersect.
        build_variant("node-overlap", &[13.0], &[15.0], |builder, offset| {
            builder.shaped_node("a", &Circle::new((0.0, 0.0), 10.0));
            builder.shaped_node("b", &Circle::new((offset, offset), 10.0))
        }),
    ]
}

fn list_overlap_variants() -> Vec<Rule> {
    vec![
        build_variant("label-overlap", &[112.9], &[113.1], |builder, x| {
            builder.label("Text", TEXT_BOUNDS).node("a", (x, 0.0, 160.0, 40.0))
        }),
        // In a generic SVG, text may be painted over a node.
        build_variant("label-overlap", &[0.0], &[1.0], |builder, has_colors| {
            builder.label("Text", TEXT_BOUNDS).node("a", (60.0, 0.0, 160.0, 40.0));
            if has_colors > 0.0 { builder.colors(build_gray(1.0, 1.0)) } else { builder }
        }),
        build_variant("label-overlap", &[0.0], &[1.0], |builder, is_inner| {
            let role = if is_inner > 0.0 { Role::InnerLabel } else { Role::Label };
            builder.node("a", (40.0, 0.0, 160.0, 40.0)).text(role, "Text", TEXT_BOUNDS)
        }),
        // Tall glyphs in the lines of one label may touch.
        build_variant("label-overlap", &[17.0], &[19.0], |builder, line_spacing| {
            builder
                .label("One", (0.0, 0.0, 50.0, 20.0))
                .label("Two", (0.0, line_spacing, 50.0, line_spacing + 20.0));
            edit_last_text(builder, |run| run.glyph_bounds.y0 -= 3.0)
        }),
    ]
}

fn list_overflow_variants() -> Vec<Rule> {
    const GROUP_BOUNDS: (f64, f64, f64, f64) = (10.0, 20.0, 110.0, 80.0);
    fn add_labelled_station(builder: &mut DiagramBuilder, x: f64) -> &mut DiagramBuilder {
        add_section(builder, "qc", GROUP_BOUNDS, &[("a", 60.0, 40.0)])
            .label("Text", (50.0, 50.0, x, 62.0))
    }
    vec![
        // The symmetry tests cover the other three sides.
        build_variant("text-overflow", &[111.1], &[110.9], |builder, x| {
            builder.group("qc", GROUP_BOUNDS).label("Title", (50.0, 25.0, x, 37.0))
        }),
        // A title that is mostly outside its group is exempt.
        build_variant("text-overflow", &[15.0], &[13.0], |builder, y| {
            builder.group("qc", GROUP_BOUNDS).label("Title", (50.0, y, 90.0, y + 12.0))
        }),
        build_variant("text-overflow", &[111.1], &[110.9], add_labelled_station),
        build_variant("text-overflow", &[0.0], &[1.0], |builder, is_icon| {
            let kind = if is_icon > 0.0 { NodeKind::Icon } else { NodeKind::default() };
            add_labelled_station(builder, 130.0).edit(|diagram| diagram.model.nodes[0].kind = kind)
        }),
        build_variant("text-overflow", &[49.0], &[45.0], |builder, x| {
            builder.shaped_node("a", &Ellipse::new((0.0, 0.0), (50.0, 20.0), 0.0));
            builder.label("Text", (-20.0, -12.0, x, 12.0))
        }),
        // A corner of the glyph bounds may cross a diagonal side.
        build_variant("text-overflow", &[-48.0], &[-44.0], |builder, x| {
            let rhombus = kurbo::BezPath::from_svg("M-100 0L0 -20L100 0L0 20Z").unwrap();
            builder.shaped_node("a", &rhombus).label("Text", (x - 4.0, -12.0, 20.0, 12.0))
        }),
        build_variant("clipped", &[49.1], &[48.9], |builder, y| {
            add_line_edge(
                builder.canvas((-20.0, 10.0, 100.0, 50.0)),
                ["a", "b", "dna"],
                &[(0.0, 30.0), (40.0, y), (50.0, y), (90.0, 30.0)],
            )
        }),
        // A stroke may end on the canvas edge.
        build_variant("clipped", &[50.6], &[50.4], |builder, y| {
            builder.metro().canvas((-20.0, 10.0, 100.0, 50.0)).station("a", (0.0, 20.0));
            builder.edge("a", "a", [(0.0, 20.0), (0.0, y)])
        }),
        // The message names the element's item with the largest overflow.
        build_variant("clipped", &[104.0, 130.0], &[90.0], |builder, x| {
            builder
                .canvas((-20.0, 10.0, 100.0, 50.0))
                .node("a", (60.0, 20.0, 2.0 * x - 106.0, 40.0));
            builder.label("Text", (70.0, 25.0, x, 35.0))
        }),
    ]
}

fn list_contrast_variants() -> Vec<Rule> {
    /// On white, a grey of 0.5 has a ratio of 3.9, and one of 0.584 about 3.
    fn set_white_background(builder: &mut DiagramBuilder) -> &mut DiagramBuilder {
        builder.background(build_gray(1.0, 1.0))
    }
    fn add_text(
        builder: &mut DiagramBuilder,
        size: f64,
        colors: SchemeColors,
    ) -> &mut DiagramBuilder {
        builder.label("Text", (0.0, 0.0, 60.0, size)).colors(colors)
    }
    fn add_gray_line(builder: &mut DiagramBuilder, y: f64, intensity: f64) -> &mut DiagramBuilder {
        add_line_edge(builder, ["a", "b", "dna"], &[(0.0, y), (100.0, y)])
            .colors(build_gray(intensity, 1.0))
    }
    vec![
        build_variant("low-contrast", &[23.9], &[24.0], |builder, size| {
            add_text(set_white_background(builder), size, build_gray(0.5, 1.0))
        }),
        build_variant("low-contrast", &[23.9], &[24.0], |builder, size| {
            scale_last_text(add_text(set_white_background(builder), size, build_gray(0.5, 1.0)))
        }),
        build_variant("low-contrast", &[18.6], &[18.7], |builder, size| {
            edit_last_text(
                add_text(set_white_background(builder), size, build_gray(0.5, 1.0)),
                |run| run.bold = true,
            )
        }),
        build_variant("low-contrast", &[0.52], &[0.55], |builder, alpha| {
            add_text(set_white_background(builder), 12.0, build_gray(0.0, alpha))
        }),
        // Grey on white and on black: the contrast is too low in one of the schemes.
        build_variant("low-contrast", &[0.5, 0.4], &[0.46], |builder, intensity| {
            builder.background(SchemeColors { light: Rgba([255; 4]), dark: Rgba([0, 0, 0, 255]) });
            add_text(builder, 12.0, build_gray(intensity, 1.0))
        }),
        // A dark panel behind black text, with a varying alpha.
        build_variant("low-contrast", &[0.56], &[0.53], |builder, alpha| {
            add_shape(
                set_white_background(builder),
                Role::GroupBox,
                None,
                Rect::new(-9.0, -9.0, 99.0, 29.0),
            );
            add_text(builder.colors(build_gray(0.0, alpha)), 12.0, build_gray(0.0, 1.0))
        }),
        // Translucent colours are composited, and a nearly opaque page counts as opaque.
        build_variant("low-contrast", &[0.5], &[0.9], |builder, alpha| {
            add_shape(
                builder.background(build_gray(0.9, 0.94)),
                Role::GroupBox,
                None,
                Rect::new(-9.0, -9.0, 99.0, 29.0),
            );
            add_text(builder.colors(build_gray(0.6, 0.3)), 12.0, build_gray(0.1, alpha))
        }),
        // The colour behind a transparent page is unknown.
        build_variant("low-contrast", &[0.96], &[0.94], |builder, alpha| {
            add_text(builder.background(build_gray(1.0, alpha)), 12.0, build_gray(1.0, 0.0))
        }),
        // A line is rated by its stroke of lowest contrast.
        build_variant("low-contrast", &[0.59], &[0.58], |builder, intensity| {
            add_gray_line(
                add_gray_line(
                    add_gray_line(set_white_background(builder), 0.0, 0.0),
                    20.0,
                    intensity,
                ),
                40.0,
                0.2,
            )
        }),
        build_variant("low-contrast", &[0.0], &[1.0], |builder, is_inactive| {
            add_gray_line(
                set_white_background(builder).station("a", (0.0, 0.0)).colors(build_gray(0.9, 1.0)),
                0.0,
                0.9,
            );
            builder.label("Text", TEXT_BOUNDS).colors(build_gray(0.9, 1.0));
            builder.edit(|diagram| diagram.model.lines[0].inactive = is_inactive > 0.0)
        }),
        // A marker is rated by its part of highest contrast; other markers are not background.
        build_variant("low-contrast", &[0.59], &[0.58], |builder, intensity| {
            set_white_background(builder).station("a", (0.0, 0.0)).colors(build_gray(0.95, 1.0));
            add_shape(builder, Role::Decoration, Some(0), Rect::new(-2.0, -2.0, 2.0, 2.0))
                .colors(build_gray(intensity, 1.0))
        }),
    ]
}
