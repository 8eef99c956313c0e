//! `convert` and `check-mapping`.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use railcheck::layout::map::{Station, StationId};
use railcheck::layout::{Map, ProcessMapping, import_nextflow, list_nextflow_processes, parse};
use rstest::rstest;

use crate::run_railcheck;

const DAG_DIRECTORY: &str = "tests/fixtures/nextflow";

fn import_map(dag: &str) -> Map {
    import_nextflow(dag, None).unwrap().into_map()
}

/// Returns, for each of `stations`, the indices into `stations` of those reachable from it.
fn compute_reachability(map: &Map, stations: &[StationId]) -> Vec<Vec<usize>> {
    let find_reachable = |&start: &StationId| {
        let (mut visited, mut stack) = (BTreeSet::new(), vec![start]);
        while let Some(station) = stack.pop() {
            let targets = map.edges.iter().filter(|edge| edge.from == station).map(|edge| edge.to);
            stack.extend(targets.filter(|&target| visited.insert(target)));
        }
        stations.iter().positions(|station| visited.contains(station)).collect()
    };
    stations.iter().map(find_reachable).collect()
}

/// Compares the imported map with the DAG parsed as a plain flowchart, whose processes are
/// identified independently of the importer.
fn assert_same_reachability(dag: &str) {
    let (flowchart, map) = (parse(dag).map.unwrap(), import_map(dag));
    let stations = flowchart.stations.iter().enumerate();
    let processes = stations.filter(|(_, station)| {
        let opening = if station.id.starts_with('v') { "([" } else { "[" };
        dag.contains(&format!(" {}{opening}", station.id))
    });
    let (dag_stations, names): (Vec<_>, Vec<_>) =
        processes.map(|(index, station)| (StationId(index), &station.label)).unzip();

    let full_names = list_nextflow_processes(dag).unwrap();
    let station = |(full, name): (&String, &String)| {
        let index = map
            .stations
            .iter()
            .position(|station| station.processes == [format!("^{full}$")])
            .unwrap();
        assert_eq!(Some(map.stations[index].label.as_str()), name.rsplit(':').next());
        StationId(index)
    };
    let map_stations = full_names.iter().zip_eq(names).map(station).collect_vec();
    assert_eq!(map_stations.len(), map.stations.len());
    assert_eq!(
        compute_reachability(&map, &map_stations),
        compute_reachability(&flowchart, &dag_stations)
    );
    assert!(ProcessMapping::new(&map, &full_names, &[]).unwrap().is_consistent());
}

#[rstest]
fn import_preserves_reachability_of_fixtures(
    #[files("tests/fixtures/nextflow/*.mmd")] path: PathBuf,
) {
    assert_same_reachability(&fs::read_to_string(path).unwrap());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn import_preserves_reachability_of_random_dags(kinds in vec(0..4_usize, 30), edges in vec((0..31, 0..31), 0..50)) {
        let node = |(index, kind): (usize, &usize)| match kind {
            0 => format!(" v{index}(( ))"),
            1 => format!(" v{index}([P{index}])"),
            _ => format!("subgraph W{kind}\n v{index}([P{index}])\nend"),
        };
        let nodes = kinds.iter().enumerate().map(node).join("\n");
        let edges = edges.iter().map(|(from, to)| format!("v{from} --> v{to}")).join("\n");
        assert_same_reachability(&format!("flowchart TB\n{nodes}\n v30([LAST])\n{edges}"));
    }

    #[test]
    fn section_graph_is_acyclic(workflows in vec(0..4, 20), edges in vec((0..20, 0..20), 0..40)) {
        let nodes = workflows.iter().enumerate().map(|(index, workflow)| format!("p{index}[W{workflow}:P{index}]")).join("\n");
        let edges = edges.iter().filter(|(a, b)| a < b).map(|(a, b)| format!("p{a} --> p{b}")).join("\n");
        let map = import_map(&format!("{nodes}\n{edges}"));
        let section_edges = map.edges.iter().map(|edge| (map[edge.from].section, map[edge.to].section));
        let mut section_edges = section_edges.filter(|(from, to)| from != to).collect_vec();
        // Repeatedly removing the edges of source sections leaves only edges that a cycle reaches.
        for _ in &map.sections {
            let targets = section_edges.iter().map(|&(_, to)| to).collect_vec();
            section_edges.retain(|(from, _)| targets.contains(from));
        }
        prop_assert_eq!(section_edges, []);
    }
}

#[test]
fn only_cyclic_workflows_are_split() {
    let dag = "p0[A:first] --> p1[A:B:inner] --> p2[A:last] --> p3[C:report]
        p4[A:B:index] --> p1
        p5[C:config] --> p3
        p0 --> p2";
    let map = import_map(dag);
    let format_path =
        |station: &Station| format!("{}/{}", map[station.section.unwrap()].id, station.id);
    let paths = map.stations.iter().map(format_path).join(" ");
    assert_eq!(paths, "a/first b/inner b/index c/report c/config a_2/last");
}

#[rstest]
#[case::nested("nested_subworkflows")]
#[case::old("old_form")]
#[case::equal_names("short_subworkflow_names")]
fn convert_prints_a_map(#[case] name: &str) {
    let output = run_railcheck(DAG_DIRECTORY, &["convert", &format!("{name}.mmd")]);
    assert_eq!((output.exit_code, output.stderr.as_str()), (0, ""));
    insta::assert_snapshot!(name, output.stdout);
}

#[test]
fn names_are_not_parsed_as_syntax() {
    let dag =
        "v0([\"a #quot;] --> b|\"]) --> v1([subgraph]) --> v2([_1])\nv0 --> v3([\"x | red\"])";
    let map = import_map(dag);
    let labels = map.stations.iter().map(|station| (station.label.as_str(), station.hidden));
    assert!(labels.eq([
        ("a \"] --> b|", false),
        ("subgraph", false),
        ("_1", false),
        ("x | red", false)
    ]));
    let imported = import_nextflow(dag, Some("One\nstray --> edge")).unwrap();
    let map = parse(&imported.to_source().unwrap()).map.unwrap();
    assert_eq!((map.options.title.unwrap().as_str(), map.edges.len()), ("One stray --> edge", 3));
}

#[test]
fn convert_writes_output_file_and_never_overwrites_input() {
    let directory = tempfile::tempdir().unwrap();
    fs::copy(format!("{DAG_DIRECTORY}/old_form.mmd"), directory.path().join("dag.mmd")).unwrap();
    let output =
        run_railcheck(&directory, &["convert", "dag.mmd", "-o", "map.mmd", "--title", "Search"]);
    assert_eq!(output.stdout, "Converted 5 processes, 2 sections -> map.mmd\n");
    let contents = fs::read_to_string(directory.path().join("map.mmd")).unwrap();
    assert!(contents.starts_with("%%metro title: Search\n"));

    assert_eq!(run_railcheck(&directory, &["convert", "dag.mmd", "-o", "./dag.mmd"]).exit_code, 2);
    let output = run_railcheck(&directory, &["convert", "map.mmd"]);
    assert_eq!(output.exit_code, 2);
    assert!(
        output.stderr.starts_with("map.mmd:1:1: error: this is not a Nextflow DAG"),
        "{output:?}"
    );
}

#[test]
fn check_mapping_reports_each_mismatch_type() {
    let directory = tempfile::tempdir().unwrap();
    let map = "%%metro process: a | star|bwa\n%%metro process: b | ^STAR$\n%%metro process: b | GONE\na --> b --> c";
    fs::write(directory.path().join("map.mmd"), map).unwrap();
    fs::write(directory.path().join("names"), "\u{feff}X:STAR\r\nX:BWA\r\n\r\nX:NEW\r\nX:VERSIONS")
        .unwrap();
    let output = run_railcheck(
        &directory,
        &["check-mapping", "map.mmd", "--processes", "names", "--ignore", r"vers\w+"],
    );
    assert_eq!(output.exit_code, 1);
    insta::assert_snapshot!(output.stderr + &output.stdout, @r"
    Processes with no station (invisible): 1
      - X:NEW
    Station patterns matching no process (stale): 1
      - b: GONE
    Processes matching more than one station (duplicates progress): 1
      - X:STAR: a, b
    Stations with no mapping (never light up): c
    ");
    assert_eq!(run_railcheck(&directory, &["check-mapping", "map.mmd"]).exit_code, 2);
    assert_eq!(
        run_railcheck(
            &directory,
            &["check-mapping", "map.mmd", "--processes", "names", "--ignore", "("]
        )
        .exit_code,
        2
    );
}

#[test]
fn converted_map_passes_check_mapping() {
    let directory = tempfile::tempdir().unwrap();
    let (dag, map) = ("nested_subworkflows.mmd", directory.path().join("map.mmd"));
    run_railcheck(DAG_DIRECTORY, &["convert", dag, "-o", map.to_str().unwrap()]);
    let output =
        run_railcheck(DAG_DIRECTORY, &["check-mapping", map.to_str().unwrap(), "--dag", dag]);
    assert_eq!(
        (output.exit_code, output.stdout.as_str()),
        (0, "Mapping OK: 10/10 processes map to a station.\n")
    );
}

#[rstest]
#[case("\"QC:\"", "this process has no name")]
#[case("PI\n```mermaid\nCARD", "this name has a line break")]
fn invalid_process_name_is_rejected(#[case] name: &str, #[case] message: &str) {
    let dag = format!("```mermaid\nflowchart TB\nv0([A]) --> v1([{name}])");
    let errors = import_nextflow(&dag, None).unwrap_err();
    assert!(errors.iter().any(|error| error.message == message), "{errors:?}");
}

#[test]
fn line_name_uses_innermost_unique_qualifier() {
    let dag = "flowchart TD\n p0[NF:TRIM]\n p1[NF:ALIGN:BAM:STATS]\n p2[NF:DEDUP:BAM:STATS]\n p0 --> p1\n p0 --> p2";
    assert_eq!(import_map(dag).lines[1].name, "STATS (DEDUP)");
}
