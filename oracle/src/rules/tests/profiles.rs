//! General rules follow the profile of the diagram's kind.

use railcheck_diagram::{Diagram, DiagramKind};

use super::list_violated_rules;
use crate::{Oracle, RULES};

#[test]
fn messages_use_the_nouns_of_the_diagram_kind() {
    let metro = DiagramKind::Metro { stroke_width: 3.0, lane_pitch: 4.0 };
    for (id, graph_prefix, metro_prefix) in [
        ("node-overlap", "node `a`", "station `a`"),
        ("empty-box", "group `qc`", "section `qc`"),
        ("section-overlap", "groups `qc`", "sections `qc`"),
    ] {
        let rule = RULES.iter().find(|rule| rule.id == id).unwrap();
        let mut diagram = rule.build_example(rule.example.defects[0]).unwrap();
        for (kind, expected_prefix) in [(DiagramKind::Graph, graph_prefix), (metro, metro_prefix)] {
            diagram.model.kind = kind;
            let message = &rule.check_example(&diagram)[0].message;
            assert!(message.starts_with(expected_prefix), "{message}");
        }
    }
}

#[test]
fn metro_containment_without_routes_is_nesting_only_if_each_box_has_its_own_stations() {
    let oracle = Oracle::new().retain(|rule| rule.id == "section-overlap");
    let is_reported = |outer_station_x: f64, inner_station_x: f64| {
        let mut builder = Diagram::builder();
        builder.metro().group("qc", (0.0, 0.0, 200.0, 90.0)).group("map", (99.0, 9.0, 190.0, 80.0));
        builder.station("a", (outer_station_x, 40.0)).inside("qc");
        builder.station("b", (inner_station_x, 40.0)).inside("map");
        !list_violated_rules(&oracle, &builder.build().unwrap()).is_empty()
    };
    assert!(!is_reported(50.0, 150.0));
    assert!(is_reported(50.0, 350.0));
    assert!(is_reported(350.0, 150.0));
    assert!(is_reported(120.0, 150.0));
}
