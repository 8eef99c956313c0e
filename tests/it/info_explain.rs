//! `info` and `explain`. The map's directives fix the layout, so that the snapshots are stable.

use serde_json::{Value, json};

use crate::{CommandOutput, run_railcheck};

const MAP: &str = "%%metro title: Demo
%%metro line: dna | DNA | teal
%%metro line: qc | Quality | red | dashed
%%metro grid: prep | 0,0
%%metro grid: call | 1,0
%%metro process: trim | FASTP
%%metro colour: blue
subgraph prep [Preparation]
    reads[Reads] -->|dna,qc| trim[Trim]
end
subgraph call [Calling]
    %%metro direction: LR
    %%metro entry: left | dna
    align[Align]
end
trim -->|dna| align";

fn run_on_map(command: &str, flags: &[&str]) -> CommandOutput {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("map.mmd"), MAP).unwrap();
    let output = run_railcheck(&directory, &[&[command, "map.mmd"], flags].concat());
    assert_eq!(output.exit_code, 0, "{output:?}");
    assert!(output.stderr.starts_with("map.mmd:7:9: warning"), "{output:?}");
    output
}

fn run_for_json(command: &str, flags: &[&str]) -> Value {
    serde_json::from_str(&run_on_map(command, &[&["--json"], flags].concat()).stdout).unwrap()
}

#[test]
fn info_describes_a_map() {
    let verbose = run_on_map("info", &["--verbose"]).stdout;
    let summary = run_on_map("info", &[]).stdout;
    assert!(verbose.starts_with(&summary) && summary.ends_with("[2] Calling: 1 stations\n"));
    insta::assert_snapshot!(verbose);
}

#[test]
fn info_json_has_the_documented_keys() {
    let info = run_for_json("info", &[]);
    let keys = "title caption style warnings counts lines sections stations ports junctions section_dag layout";
    assert!(keys.split(' ').all(|key| info.get(key).is_some()));
    let trim = json!({
        "id": "trim", "label": "Trim", "section_id": "prep", "kind": "station",
        "lines": ["dna", "qc"], "off_track": false, "processes": ["FASTP"],
    });
    assert_eq!(info["stations"][1], trim);
    assert_eq!(info["lines"][1]["style"], "dashed");
    assert_eq!(
        info["sections"][1]["grid"],
        json!({"col": 1, "row": 0, "row_span": 1, "col_span": 1})
    );
    assert_eq!(
        info["section_dag"]["edges"],
        json!([{"from": "prep", "to": "call", "lines": ["dna"]}])
    );
}

#[test]
fn explain_distinguishes_authored_and_inferred_decisions() {
    insta::assert_snapshot!(run_on_map("explain", &[]).stdout);
}

#[test]
fn explain_filters_by_section_or_station() {
    let decisions = run_for_json("explain", &["--section", "call"])["decisions"].take();
    assert_eq!(decisions, run_for_json("explain", &["--station", "align"])["decisions"]);
    let subjects: Vec<_> =
        decisions.as_array().unwrap().iter().map(|decision| &decision["subject"]).collect();
    assert_eq!(subjects, ["call"; 3]);

    let text = run_on_map("explain", &["--section", "cal"]).stdout;
    assert!(
        text.contains("did you mean `call`?") && text.contains("No layout decisions"),
        "{text}"
    );
}
