//! The sentences that describe the edits to a graph.

use rstest::rstest;

use crate::{ROW_NODES, create_svg, diff_pair};

const EDGE: &str = r#"<g class="edge"><title>a-&gt;b</title><path d="M50 20H100" fill="none" stroke="red"/><polygon points="92,17 100,20 92,23"/><text x="60" y="50">ok</text></g>"#;
const CLUSTER: &str = r#"<g class="cluster"><title>cluster_q</title><rect x="190" y="2" width="100" height="90" fill="none" stroke="gray"/><text x="200" y="80">QC</text></g>"#;
const SECOND_EDGE: &str =
    r#"<g class="edge"><title>b-&gt;c</title><path d="M140 20H200" fill="none" stroke="red"/></g>"#;

fn list_edits(base: &str, head: &str) -> Vec<String> {
    diff_pair(base, head).edits.iter().map(|edit| edit.sentence.to_string()).collect()
}

#[rstest]
#[case(&[(">a</text>", ">Fetch</text>")], &["Renamed node “a” to “Fetch”"])]
#[case(&[(">QC<", ">Checks<")], &["Renamed group “QC” to “Checks”"])]
#[case(&[(EDGE, "")], &["Removed connection “a” → “b”, labelled “ok”"])]
#[case(&[("<!---->", SECOND_EDGE)], &["Added connection “b” → “c”"])]
#[case(&[("a-&gt;b", "b-&gt;a"), ("92,17 100,20 92,23", "58,17 50,20 58,23")], &["Reversed connection “b” → “a” (its new direction)"])]
#[case(&[("92,17 100,20 92,23", "58,17 50,20 58,23")], &["Restyled connection “a” → “b”: arrowheads forward → backward"])]
#[case(&[(">ok<", ">retry<")], &["Relabelled connection “a” → “b” from “ok” to “retry”"])]
#[case(&[(r#"stroke="red""#, r#"stroke="blue""#)], &["Restyled connection “a” → “b”: colour #ff0000 → #0000ff"])]
#[case(&[(r#"stroke="red""#, r#"stroke="red" stroke-dasharray="3""#)], &["Restyled connection “a” → “b”: stroke solid → dashed"])]
#[case(&[(r#"fill="white""#, r#"fill="pink""#)], &["Restyled node “a”: fill #ffffff → #ffc0cb"])]
#[case(&[(r#"<rect width="40" height="20""#, r#"<ellipse cx="20" cy="10" rx="20" ry="10""#)], &["Restyled node “a”: another shape"])]
#[case(&[("translate(200 10)", "translate(200 150)")], &["Moved node “c” out of group “QC”"])]
#[case(&[("Draft", "Final")], &["Changed title “Draft” to “Final”"])]
#[case(&[("<title>c<", "<title>node3<"), ("translate(10 10)", "translate(10 12)")], &[])]
fn edit_is_described_by_its_labels(
    #[case] replacements: &[(&str, &str)],
    #[case] expected: &[&str],
) {
    let base = create_svg(
        &ROW_NODES,
        &format!(r#"{EDGE}<!---->{CLUSTER}<text x="9" y="190">Draft</text>"#),
    );
    let head = replacements.iter().fold(base.clone(), |svg, (from, to)| svg.replacen(from, to, 1));
    assert_eq!(list_edits(&base, &head), expected);
}

#[test]
fn changed_row_of_a_table_is_quoted_alone() {
    let create_table = |last_row| {
        let rows = ["User", "id", "name", last_row].into_iter().zip(1..);
        let rows: Vec<_> = rows
            .map(|(text, row)| format!(r#"<text x="9" y="{}">{text}</text>"#, row * 20))
            .collect();
        create_svg(
            &[],
            &format!(
                r#"<g class="node"><title>t</title><rect width="90" height="90" fill="white"/>{}</g>"#,
                rows.concat()
            ),
        )
    };
    let expected = ["Changed the text of node “User” from “mail” to “phone”"];
    assert_eq!(list_edits(&create_table("mail"), &create_table("phone")), expected);
}

#[test]
fn every_edit_has_its_own_box() {
    let head = create_svg(&[ROW_NODES[0], ROW_NODES[1], ("d", 10, 100), ("e", 100, 150)], "");
    let change = diff_pair(&create_svg(&ROW_NODES, ""), &head);
    let origins: Vec<_> = change.edits.iter().map(|edit| [edit.bbox[0], edit.bbox[1]]).collect();
    assert_eq!(origins, [[9.5, 99.5], [99.5, 149.5], [199.5, 9.5]]);
}

#[test]
fn inferred_graph_is_described_by_its_labels() {
    let create_plain_svg = |last_label: &str, extra: &str| {
        let format_node = |x, label| {
            format!(
                r#"<rect x="{x}" y="10" width="70" height="30" fill="white" stroke="black"/><text x="{}" y="30">{label}</text>"#,
                x + 5
            )
        };
        let nodes =
            [format_node(10, "API"), format_node(120, "Cache"), format_node(230, last_label)]
                .concat();
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="320" height="60">
            <marker id="m" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L6 3L0 6Z"/></marker>
            {nodes}<g stroke="black" marker-end="url(#m)"><path d="M80 25H120"/>{extra}</g></svg>"#
        )
    };
    let edits = list_edits(
        &create_plain_svg("Disk", ""),
        &create_plain_svg("Store", r#"<path d="M190 25H230"/>"#),
    );
    assert_eq!(edits, ["Renamed node “Disk” to “Store”", "Added connection “Cache” → “Store”"]);
}
