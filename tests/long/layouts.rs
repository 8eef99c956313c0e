//! Tests the layout JSON reader on Graphviz's output, and the writer against the schema.

use std::fs;
use std::path::Path;
use std::process::Command;

use railcheck::oracle::diagram::Role;
use railcheck::oracle::import::json::{read_layout, write_layout};
use railcheck::oracle::import::svg::read_svg;
use railcheck::oracle::{Layer, Oracle};
use railcheck::{Settings, Source, draw_map};

fn run_graphviz(program: &str, flags: &[&str]) -> String {
    let edges =
        (1..40).map(|node| format!("n{} -> n{node}; n{} -> n{node};", node / 2, node * 7 / 11));
    let graph = tempfile::NamedTempFile::new().unwrap();
    fs::write(&graph, format!("digraph {{ {} }}", edges.collect::<String>())).unwrap();
    let output = Command::new(program).args(flags).arg(graph.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn has_overlap(json: &str) -> bool {
    let result = Oracle::new().run(&[Layer::Render], &read_layout(json).unwrap().unwrap(), None);
    result.violations.iter().any(|violation| violation.rule == "node-overlap")
}

#[test]
fn node_overlap_is_reported_for_dense_neato_but_not_dot() {
    assert!(!has_overlap(&run_graphviz("dot", &["-Tjson"])));
    assert!(has_overlap(&run_graphviz("neato", &["-Tjson", "-Goverlap=true", "-Elen=0.2"])));
}

#[test]
fn graphviz_json_and_svg_have_matching_geometry() {
    let layout = read_layout(&run_graphviz("dot", &["-Tjson"])).unwrap().unwrap();
    let svg = read_svg(&run_graphviz("dot", &["-Tsvg"])).unwrap();
    for role in [Role::Marker, Role::Route, Role::InnerLabel] {
        let [json_centers, svg_centers] = [&layout, &svg].map(|diagram| {
            let items = diagram.scene.items.iter().filter(|item| item.role == role);
            items.map(|item| item.bounds().center()).collect::<Vec<_>>()
        });
        assert!(json_centers.len() >= 40 && json_centers.len() == svg_centers.len(), "{role:?}");
        assert!(
            json_centers
                .iter()
                .all(|center| svg_centers.iter().any(|other| center.distance(*other) < 1.5)),
            "{role:?}"
        );
    }
}

#[test]
fn written_layout_json_conforms_to_the_schema() {
    let directory = tempfile::tempdir().unwrap();
    let mut validator = Command::new("jsonschema");
    for path in fs::read_dir("examples/topologies").unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "mmd") {
            let drawing = draw_map(&Source::read(&path).unwrap(), &Settings::default()).unwrap();
            let json = directory.path().join(path.file_name().unwrap());
            fs::write(&json, write_layout(&drawing.diagram)).unwrap();
            validator.arg("--instance").arg(json);
        }
    }
    assert!(validator.get_args().len() > 60);
    let output = validator.arg(Path::new("import/schema/layout-1.schema.json")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
