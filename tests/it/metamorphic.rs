//! Metamorphic tests: transformations that must change neither violations nor geometry.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use railcheck::layout::lay_out_graph;
use railcheck::oracle::import::svg::{read_manifest, read_svg};
use railcheck::oracle::kurbo::{Affine, BezPath, PathEl, Point, Rect, Vec2};
use railcheck::oracle::{Layer, Oracle, Violation, validate_render};
use railcheck::{Drawing, Settings, Source, draw_map};
use serde_json::Value;

const MAP: &str = "tests/fixtures/every_element_kind.mmd";

fn draw_file(path: impl AsRef<Path>) -> Drawing {
    draw_map(&Source::read(path.as_ref()).unwrap(), &Settings::default()).unwrap()
}

/// Returns copies of the drawing of `MAP`, each with one displaced station, label or box.
fn create_mutated_drawings() -> Vec<Drawing> {
    let mutate = |case: usize| {
        let mut drawing = draw_file(MAP);
        let geometry = &mut drawing.layout.graph;
        let labelled: Vec<_> = (0..geometry.stations.len())
            .filter(|&index| geometry.stations[index].label.is_some())
            .collect();
        let [mutated_index, other_index] =
            [case / 6, case / 6 + 2].map(|index| labelled[index % labelled.len()]);
        let target = geometry.stations[other_index].clone();
        let point_on_stroke = geometry.strokes[case].route.segments().next().unwrap().midpoint();
        let station = &mut geometry.stations[mutated_index];
        let label = station.label.as_mut().unwrap();
        match case % 6 {
            0 => label.anchor = target.label.unwrap().anchor + (3.0, 2.0),
            1 => label.anchor = point_on_stroke + (0.0, 4.0),
            2 => label.anchor.y = -2.0,
            3 => station.marker = target.marker + Vec2::new(3.0, 2.0),
            4 => station.marker = Rect::from_center_size(point_on_stroke, station.marker.size()),
            _ => geometry.sections[0].bounds = geometry.sections[1].bounds + Vec2::new(-31.0, 17.0),
        }
        drawing.diagram = drawing.layout.to_diagram(&drawing.map);
        drawing
    };
    (0..12).map(mutate).collect()
}

/// Returns the mutated SVG documents, and those of other tools with their right halves cropped.
fn create_defective_svgs() -> Vec<String> {
    let cropped = ["graphviz", "mermaid-11", "d2", "plantuml"].map(|tool| {
        let svg = std::fs::read_to_string(format!("oracle/tests/diagrams/{tool}.svg")).unwrap();
        let canvas = read_svg(&svg).unwrap().canvas;
        set_view_box(&svg, Rect { x1: canvas.center().x, ..canvas })
    });
    create_mutated_drawings().iter().map(Drawing::to_svg).chain(cropped).collect()
}

/// Replaces the value of the first `max_count` attributes called `name`.
fn rewrite_attributes(
    svg: &str,
    name: &str,
    max_count: usize,
    change: impl Fn(&str) -> String,
) -> String {
    let opening = format!(" {name}=\"");
    let mut parts = svg.splitn(max_count.saturating_add(1), &opening);
    let first = parts.next().unwrap().to_owned();
    parts
        .map(|part| part.split_once('"').unwrap())
        .fold(first, |out, (value, rest)| out + &opening + &change(value) + "\"" + rest)
}

fn set_view_box(svg: &str, view: Rect) -> String {
    rewrite_attributes(svg, "viewBox", 1, |_| {
        format!("{} {} {} {}", view.x0, view.y0, view.width(), view.height())
    })
}

/// Applies `transform` to the content of `svg` and to the stations of its manifest.
fn transform_svg(svg: &str, transform: Affine) -> String {
    let mut svg = set_view_box(svg, transform.transform_rect_bbox(read_svg(svg).unwrap().canvas));
    if let Some(text) = read_manifest(&svg).unwrap() {
        let mut manifest: Value = serde_json::from_str(&text).unwrap();
        for node in manifest["nodes"].as_array_mut().unwrap() {
            let position =
                transform * Point::new(node["x"].as_f64().unwrap(), node["y"].as_f64().unwrap());
            (node["x"], node["y"]) = (position.x.into(), position.y.into());
        }
        svg = svg.replace(&text, &manifest.to_string());
    }
    let root = svg.find("<svg").unwrap();
    let (start, end) = (root + svg[root..].find('>').unwrap() + 1, svg.rfind("</svg>").unwrap());
    let matrix = transform.as_coeffs().map(|number| number.to_string()).join(" ");
    format!("{}<g transform='matrix({matrix})'>{}</g></svg>", &svg[..start], &svg[start..end])
}

/// Rewrites path `data` with relative commands: `h` and `v` where they fit, cubics, and exponents.
fn convert_to_relative_path(data: &str) -> String {
    let (mut out, mut start, mut current_point) = (String::new(), Point::ZERO, Point::ZERO);
    for element in BezPath::from_svg(data).unwrap() {
        let pair =
            |to: Point| format!(" {:e},{:e}", to.x - current_point.x, to.y - current_point.y);
        let cubic = |points: [Point; 3]| format!("c{}", points.map(pair).concat());
        let step = match element {
            PathEl::MoveTo(to) => format!("m{}", pair(to)),
            PathEl::LineTo(to) if (to.y - current_point.y).abs() < 1e-9 => {
                format!("h{}", to.x - current_point.x)
            }
            PathEl::LineTo(to) if (to.x - current_point.x).abs() < 1e-9 => {
                format!("v{}", to.y - current_point.y)
            }
            PathEl::LineTo(to) => format!("l{}", pair(to)),
            PathEl::QuadTo(via, to) => {
                cubic([current_point.lerp(via, 2.0 / 3.0), to.lerp(via, 2.0 / 3.0), to])
            }
            PathEl::CurveTo(first, second, to) => cubic([first, second, to]),
            PathEl::ClosePath => "z".to_owned(),
        };
        write!(out, "{step}").unwrap();
        current_point = element.end_point().unwrap_or(start);
        if let PathEl::MoveTo(_) = element {
            start = current_point;
        }
    }
    out
}

fn collect_rules_and_elements(
    violations: &[Violation],
) -> BTreeSet<(&'static str, BTreeSet<String>)> {
    violations
        .iter()
        .map(|violation| (violation.rule, violation.elements.iter().cloned().collect()))
        .collect()
}

#[test]
fn translating_mirroring_or_reserialising_an_svg_keeps_its_violations() {
    let (mut case_count, mut rules) = (0, BTreeSet::new());
    for (index, svg) in create_defective_svgs().iter().enumerate() {
        let before = validate_render(svg, None).unwrap();
        assert!(!before.is_empty(), "SVG {index} has no defect");
        rules.extend(before.iter().map(|violation| violation.rule));
        let reserialised =
            (Affine::IDENTITY, rewrite_attributes(svg, "d", usize::MAX, convert_to_relative_path));
        assert_ne!(&reserialised.1, svg);
        let changes = [Affine::translate((-317.5, 2048.25)), Affine::FLIP_X, Affine::FLIP_Y];
        for (transform, changed) in changes
            .map(|transform| (transform, transform_svg(svg, transform)))
            .into_iter()
            .chain([reserialised])
        {
            let after = validate_render(&changed, None).unwrap();
            assert_eq!(
                (collect_rules_and_elements(&before), before.len()),
                (collect_rules_and_elements(&after), after.len()),
                "{index} {transform:?}"
            );
            for old in &before {
                let expected_box = transform.transform_rect_bbox(old.bbox).inflate(1.0, 1.0);
                let is_expected =
                    |new: &Violation| new.rule == old.rule && new.bbox.overlaps(expected_box);
                assert!(after.iter().any(is_expected), "{index} {transform:?}: {old}");
            }
            case_count += 1;
        }
    }
    assert_eq!(case_count, 64);
    assert!(rules.len() >= 6, "{rules:?}");
}

#[test]
fn the_layout_and_render_oracles_agree_on_their_common_rules() {
    let oracle = Oracle::new().retain(|rule| rule.layers == [Layer::Render, Layer::Layout]);
    let (mut case_count, mut rules) = (0, BTreeSet::new());
    for (index, drawing) in create_mutated_drawings().iter().enumerate() {
        let layout_violations = oracle.run(&[Layer::Layout], &drawing.diagram, None).violations;
        let render_violations =
            oracle.run(&[Layer::Render], &read_svg(&drawing.to_svg()).unwrap(), None).violations;
        assert_eq!(
            collect_rules_and_elements(&layout_violations),
            collect_rules_and_elements(&render_violations),
            "mutation {index}"
        );
        rules.extend(layout_violations.iter().map(|violation| violation.rule));
        case_count += 1;
    }
    assert_eq!(case_count, 12);
    assert!(rules.len() >= 6, "{rules:?}");
}

#[test]
fn renaming_ids_changes_no_geometry() {
    let files = ignore::Walk::new("examples").map(|entry| entry.unwrap().into_path());
    let mut case_count = 0;
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "mmd")) {
        let (mut map, _) =
            railcheck::parse_map(&Source::read(&path).unwrap(), &Settings::default()).unwrap();
        let before = lay_out_graph(&map).unwrap().geometry;
        let ids = (map.stations.iter_mut().map(|station| &mut station.id))
            .chain(map.sections.iter_mut().map(|section| &mut section.id))
            .chain(map.lines.iter_mut().map(|line| &mut line.id));
        for id in ids {
            // The new ids sort in reverse order, and hash differently.
            *id = id
                .bytes()
                .map(|byte| format!("x{}", 999 - u32::from(byte)))
                .collect::<Vec<_>>()
                .concat();
        }
        assert!(lay_out_graph(&map).unwrap().geometry == before, "{}", path.display());
        case_count += 1;
    }
    assert!(case_count >= 35, "{case_count}");
}
