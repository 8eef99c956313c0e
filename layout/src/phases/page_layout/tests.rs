use railcheck_oracle::Planted;
use rstest::rstest;

use super::*;
use crate::geometry::PlacedSection;
use crate::map::{GridCell, SectionId};
use crate::parse::parse;
use crate::style::Style;

const LINE_DIRECTIVES: &str = "%%metro line: a | Alpha | red\n%%metro line: b | Beta | blue\n";
/// A wide box above a narrow one on the right, which leaves the bottom left corner empty.
const L_SHAPED_GRAPH: [(f64, f64, f64, f64); 2] =
    [(0.0, 0.0, 600.0, 100.0), (400.0, 150.0, 600.0, 300.0)];
const RECTANGULAR_GRAPH: [(f64, f64, f64, f64); 1] = [(0.0, 0.0, 600.0, 300.0)];

fn parse_map(directives: &str) -> Map {
    let parsed =
        parse(&format!("{LINE_DIRECTIVES}{directives}\ngraph LR\nx -->|a,b| y\ny -->|a| z"));
    assert_eq!(parsed.diagnostics, []);
    parsed.map.unwrap()
}

fn build_graph(map: &Map, sections: &[(f64, f64, f64, f64)]) -> GraphGeometry {
    let build_section = |&(x0, y0, x1, y1)| PlacedSection {
        section: Some(SectionId(0)),
        bounds: Rect::new(x0, y0, x1, y1),
        flow: railcheck_diagram::FlowDirection::Right,
        cell: GridCell { column: 0, row: 0, row_span: 1, column_span: 1 },
        rails: false,
        header: None,
    };
    GraphGeometry {
        style: Style::new(&map.options),
        bounds: Rect::new(0.0, 0.0, 600.0, 300.0),
        sections: sections.iter().map(build_section).collect(),
        stations: Vec::new(),
        ports: Vec::new(),
        edges: Vec::new(),
        strokes: Vec::new(),
        group_brackets: Vec::new(),
    }
}

fn lay_out_with_options(
    directives: &str,
    sections: &[(f64, f64, f64, f64)],
    options: PageOptions,
) -> Layout {
    let map = parse_map(directives);
    lay_out_page(&map, &build_graph(&map, sections), options).unwrap()
}

fn lay_out_default(directives: &str, sections: &[(f64, f64, f64, f64)]) -> Layout {
    lay_out_with_options(directives, sections, PageOptions::default())
}

fn get_legend_bounds(layout: &Layout) -> Rect {
    layout.legend.as_ref().unwrap().bounds
}

#[test]
fn legend_uses_an_empty_corner_without_growing_the_canvas() {
    let layout = lay_out_default("", &L_SHAPED_GRAPH);
    assert_eq!(layout.canvas.size(), Size::new(640.0, 340.0));
    let legend = get_legend_bounds(&layout);
    assert_eq!((legend.x0, legend.y1, legend.height()), (20.0, 320.0, 72.0));
}

#[test]
fn legend_below_the_graph_has_a_single_row() {
    let legend = get_legend_bounds(&lay_out_default("", &RECTANGULAR_GRAPH));
    assert_eq!((legend.x0, legend.y0, legend.height()), (20.0, 336.0, 48.0));
}

#[rstest]
#[case("tl", (-1, -1))]
#[case("tr", (1, -1))]
#[case("bl", (-1, 1))]
#[case("br", (1, 1))]
#[case("right", (1, -1))]
#[case("br | canvas", (1, 1))]
#[case("tl | 30,100", (-1, -1))]
fn legend_is_in_the_requested_quadrant(#[case] position: &str, #[case] signs: (i8, i8)) {
    let layout = lay_out_default(
        &format!("%%metro title: T\n%%metro legend: {position}"),
        &RECTANGULAR_GRAPH,
    );
    let offset = get_legend_bounds(&layout).center() - layout.graph.bounds.center();
    assert!(offset.x * f64::from(signs.0) > 0.0 && offset.y * f64::from(signs.1) > 0.0, "{offset}");
}

#[test]
fn legend_position_respects_offset_and_canvas_size() {
    let offset_bounds =
        get_legend_bounds(&lay_out_default("%%metro legend: bl | 30,-5", &L_SHAPED_GRAPH));
    assert_eq!((offset_bounds.x0, offset_bounds.y1), (50.0, 315.0));
    let directives = "%%metro legend: br | canvas\n%%metro width: 900\n%%metro height: 700";
    let anchored_bounds = get_legend_bounds(&lay_out_default(directives, &RECTANGULAR_GRAPH));
    assert_eq!((anchored_bounds.x1, anchored_bounds.y1), (880.0, 680.0));
}

#[test]
fn graph_is_shifted_only_if_it_overlaps_an_absolute_legend() {
    for (sections, expect_shift) in [(&RECTANGULAR_GRAPH[..], true), (&L_SHAPED_GRAPH[..], false)] {
        let layout = lay_out_default("%%metro legend: 40,200", sections);
        assert_eq!(get_legend_bounds(&layout).origin(), Point::new(40.0, 200.0));
        assert_eq!(layout.graph.bounds.origin() != Point::new(20.0, 20.0), expect_shift);
    }
}

#[test]
fn line_that_only_occurs_in_its_group_has_no_legend_row() {
    let directives = "%%metro legend_combo: a, b | Both\n%%metro marker_legend: square, open | Key";
    let rows = lay_out_default(directives, &RECTANGULAR_GRAPH).legend.unwrap().rows;
    assert_eq!(
        rows.iter().map(|row| &row.text.lines[0]).collect::<Vec<_>>(),
        ["Alpha", "Both", "Key"]
    );
}

#[test]
fn requested_size_pads_or_scales_without_cropping() {
    let padded = lay_out_default("%%metro width: 1000", &L_SHAPED_GRAPH);
    assert_eq!([padded.canvas.size(), padded.display_size], [Size::new(1000.0, 340.0); 2]);
    let scaled = lay_out_default("%%metro width: 320\n%%metro height: 200", &L_SHAPED_GRAPH);
    assert_eq!(
        [scaled.canvas.size(), scaled.display_size],
        [Size::new(640.0, 400.0), Size::new(320.0, 200.0)]
    );
}

#[test]
fn logo_does_not_overlap_the_title() {
    let options = PageOptions { bare: false, logo_aspect: Some(2.0) };
    let with_legend = lay_out_with_options("%%metro title: T", &RECTANGULAR_GRAPH, options);
    assert!(
        with_legend.title.is_some()
            && get_legend_bounds(&with_legend).contains_rect(with_legend.logo.unwrap())
    );
    let without_legend =
        lay_out_with_options("%%metro title: T\n%%metro legend: none", &RECTANGULAR_GRAPH, options);
    assert_eq!(without_legend.logo, Some(Rect::new(20.0, 20.0, 180.0, 100.0)));
    assert!(without_legend.title.unwrap().anchor.x > 180.0);
}

#[test]
fn bare_page_has_no_title_and_a_minimal_margin() {
    let layout = lay_out_with_options(
        "%%metro title: T",
        &L_SHAPED_GRAPH,
        PageOptions { bare: true, logo_aspect: None },
    );
    assert_eq!((layout.title, layout.canvas.size()), (None, Size::new(604.0, 304.0)));
}

#[test]
fn every_guard_fires_on_its_defect_and_not_on_its_near_miss() {
    fn move_title_down(layout: &mut Layout, distance: f64) {
        layout.title = layout.title.take().map(|title| title.translated(Vec2::new(0.0, distance)));
    }
    let faults = [
        Planted {
            guard: "furniture-covers",
            defect: |layout| move_title_down(layout, 30.0),
            near_miss: |layout| move_title_down(layout, 5.0),
        },
        Planted {
            guard: "canvas-crops",
            defect: |layout: &mut Layout| layout.canvas.x1 = layout.graph.bounds.x1 - 0.1,
            near_miss: |layout| layout.canvas.x1 = layout.graph.bounds.x1,
        },
    ];
    let map = parse_map("%%metro title: Title");
    let graph = build_graph(&map, &RECTANGULAR_GRAPH);
    let input = PageInput { map: &map, graph: &graph, options: PageOptions::default() };
    assert_eq!(phase().verify(&input, &faults), Ok(()));
}

#[test]
fn long_title_wraps_near_the_graph_width() {
    let layout =
        lay_out_default(&format!("%%metro title: {}", "Long words ".repeat(8)), &RECTANGULAR_GRAPH);
    assert_eq!(layout.title.unwrap().lines.len(), 2);
    assert!(layout.canvas.width() < 700.0);
}
