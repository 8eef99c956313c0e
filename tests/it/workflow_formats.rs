//! Import of Snakemake graphs, and of Nextflow's DOT and verbose formats.

use itertools::Itertools;
use railcheck::layout::import_workflow;
use rstest::rstest;

use crate::render::create_temp_directory;
use crate::run_railcheck;

const SNAKEMAKE_DOT: &str = r#"digraph snakemake_dag {
    node[shape=box, style=rounded];
    0[label = "all", color = "0.1 0.6 0.85"];
    1[label = "merge_VCF"];
    2[label = "call"]; 3[label = "call"];
    4[label = "trim\nsample: a"]; 5[label = "trim\nsample: b"];
    1 -> 0
    4 -> 2 -> 1 // a comment
    5 -> 3 -> 1
    4 -> 1
}"#;
const SNAKEMAKE_MERMAID: &str = "---\ntitle: DAG\n---\nflowchart TB
    id0[all]\n id1[merge_VCF]\n id2[call]\n id3[trim - sample: a]\n id4[trim - sample: b]
    id1 --> id0\n id2 --> id1\n id3 --> id2\n id4 --> id2\n id4 --> id1";
const NEXTFLOW_DOT: &str = r#"digraph "dag" {
    rankdir=TB;
    v0 [shape=point,label="",xlabel="Channel.of"];
    v1 [label="QC:TRIM"];
    v2 [shape=circle,label="",fixedsize=true,width=0.1,xlabel="collect"];
    v3 [label="REPORT"];
    v0 -> v1 [label="reads"]; v1 -> v2; v2 -> v3;
}"#;

#[rstest]
#[case::snakemake_dot(SNAKEMAKE_DOT, 3, "Call>Merge VCF, Trim>Call")]
#[case::snakemake_mermaid(SNAKEMAKE_MERMAID, 3, "Call>Merge VCF, Trim>Call")]
#[case::snakemake_cycle("id0[a] --> id1[b] --> id2[c] --> id0\nid0 --> id2", 3, "A>B, B>C, C>A")]
#[case::used_target_rule("id0[all] --> id1[b]", 2, "All>B")]
#[case::nextflow_dot(NEXTFLOW_DOT, 2, "TRIM>REPORT")]
#[case::verbose("v0([trim]) -->|logs| v1([collect]) --> v2([report])", 2, "trim>report")]
#[case::verbose_unlabelled("v0([TRIM]) --> v1([map]) --> v2([REPORT])", 2, "TRIM>REPORT")]
#[case::process_named_as_operator("v0([trim]) --> v1([count])", 2, "trim>count")]
fn graph_has_expected_dependencies(
    #[case] dag: &str,
    #[case] station_count: usize,
    #[case] expected: &str,
) {
    let map = import_workflow(dag, None, None).unwrap().into_map();
    let edges =
        map.edges.iter().map(|edge| format!("{}>{}", map[edge.from].label, map[edge.to].label));
    assert_eq!((map.stations.len(), edges.sorted().join(", ").as_str()), (station_count, expected));
}

#[rstest]
#[case("digraph {\n 0[label=<<b>x</b>>]\n}", 2, "expected an id, found `<<b>x</b>>]`")]
#[case("digraph {\n 0[label=\"x\"]\n", 3, "expected an id, found the end of the file")]
#[case("digraph { 0 -> 1 }", 1, "this is not a Snakemake graph: it has no rule")]
fn invalid_dot_is_rejected(#[case] dag: &str, #[case] line: usize, #[case] message: &str) {
    let errors = import_workflow(dag, None, None).unwrap_err();
    assert_eq!((errors[0].span.line, errors[0].message.as_str()), (line, message));
}

#[test]
fn snakemake_graph_renders_identically_to_its_converted_map() {
    let directory = create_temp_directory(&[("rules.dot", SNAKEMAKE_DOT)]);
    run_railcheck(&directory, &["convert", "rules.dot", "-o", "map.mmd"]);
    let args = ["render", "rules.dot", "--from", "snakemake", "--validate", "--strict", "-o", "-"];
    let output = run_railcheck(&directory, &args);
    assert_eq!((output.exit_code, output.stderr.as_str()), (0, ""));
    assert_eq!(output.stdout, run_railcheck(&directory, &["render", "map.mmd", "-o", "-"]).stdout);
}
