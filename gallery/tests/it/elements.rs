//! The element-level changes within one SVG.

use railcheck_gallery::{Change, ChangedElement};

use crate::{ROW_NODES, create_svg, diff_pair};

/// Formats each element change as one line.
fn format_changes(change: &Change) -> Vec<String> {
    let changes = &change.elements;
    let format_list = |verb: &str, list: &[ChangedElement]| {
        list.iter().map(|item| format!("{verb} {item}")).collect()
    };
    let lists: [Vec<_>; 7] = [
        changes.shift.iter().map(|shift| format!("shift {shift:?}")).collect(),
        changes
            .moved
            .iter()
            .map(|item| format!("moved {} {} {}", item.element, item.dx, item.dy))
            .collect(),
        format_list("added", &changes.added),
        format_list("removed", &changes.removed),
        format_list("relabelled", &changes.relabelled),
        format_list("reshaped", &changes.reshaped),
        format_list("restyled", &changes.restyled),
    ];
    lists.concat()
}

fn diff_moved_nodes(to: &[(&str, i32, i32)]) -> Vec<String> {
    format_changes(&diff_pair(&create_svg(&ROW_NODES, ""), &create_svg(to, "")))
}

fn diff_replacement(from: &str, to: &str) -> Vec<String> {
    let edge = r#"<g class="edge"><title>a-&gt;b</title><path d="M50 20H70H100" fill="none" stroke="red"/></g>"#;
    let base = create_svg(&ROW_NODES, edge);
    format_changes(&diff_pair(&base, &base.replacen(from, to, 1)))
}

#[test]
fn label_moving_with_its_node_is_not_reported() {
    assert_eq!(
        diff_moved_nodes(&[ROW_NODES[0], ("b", 95, 40), ROW_NODES[2]]),
        ["moved node b -5 30"]
    );
}

#[test]
fn global_shift_is_reported_once() {
    assert_eq!(
        diff_moved_nodes(&ROW_NODES.map(|(id, x, y)| (id, x + 7, y + 20))),
        ["shift [7.0, 20.0]"]
    );
}

#[test]
fn displacement_is_relative_to_the_global_shift() {
    let moved = diff_moved_nodes(&[("a", 10, 30), ("b", 100, 30), ("c", 200, 80)]);
    assert_eq!(moved, ["shift [0.0, 20.0]", "moved node c 0 50"]);
}

#[test]
fn stationary_node_prevents_a_global_shift() {
    let moved = diff_moved_nodes(&[ROW_NODES[0], ("b", 120, 10), ("c", 220, 10)]);
    assert_eq!(moved, ["moved node b 20 0", "moved node c 20 0"]);
}

#[test]
fn label_of_added_or_removed_node_is_not_reported() {
    assert_eq!(
        diff_moved_nodes(&[ROW_NODES[0], ROW_NODES[1], ("d", 200, 50)]),
        ["added node d", "removed node c"]
    );
}

#[rstest::rstest]
#[case(">a</text>", ">abc</text>", &["relabelled label a (“a” → “abc”)"])]
#[case(r#"y="14""#, r#"y="12""#, &["moved label a 0 -2"])]
#[case(r#"<rect width="40""#, r#"<rect x="-2" width="44""#, &["reshaped node a (40 × 20 → 44 × 20)"])]
#[case("H70H100", "L70 40L100 20", &["reshaped edge a->b"])]
#[case(r#""red""#, r#""blue" stroke-width="2""#, &["restyled edge a->b (colour #ff0000 → #0000ff, width 1 → 2)"])]
#[case(r#"height="200" viewBox="0 0 300 200""#, r#"height="220" viewBox="0 0 300 220""#, &["reshaped canvas (300 × 200 → 300 × 220)"])]
#[case(r#"viewBox="0 0"#, r#"viewBox="-5 0"#, &["shift [5.0, 0.0]"])]
fn each_kind_of_edit_is_classified(
    #[case] from: &str,
    #[case] to: &str,
    #[case] expected: &[&str],
) {
    assert_eq!(diff_replacement(from, to), expected);
}

#[test]
fn identical_shapes_without_ids_are_matched_by_position() {
    let create_circles = |x_positions: [i32; 3]| {
        let create_circles =
            x_positions.map(|x| format!(r#"<circle cx="{x}" cy="9" r="4"/>"#)).concat();
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="99" height="20">{create_circles}</svg>"#
        )
    };
    let change = diff_pair(&create_circles([10, 30, 50]), &create_circles([50, 10, 80]));
    assert_eq!(format_changes(&change), ["moved shape 8 × 8 50 0"]);
}

#[rstest::rstest]
#[case(r#"fill="white""#, r#"fill="white" fill-opacity="0.5""#, &["restyled node a (fill #ffffff → #ffffff80)"])]
#[case("</g></svg>", r#"<text y="99">Hi</text></g></svg>"#, &["added title (Hi)"])]
#[case("</svg>", r#"<text y="99">Hi</text></svg>"#, &["added text Hi"])]
#[case(r#"<rect width="40" height="20""#, r#"<rect width="40" height="20" rx="5""#, &["reshaped node a"])]
fn edit_without_id_or_size_change_is_classified(
    #[case] from: &str,
    #[case] to: &str,
    #[case] expected: &[&str],
) {
    assert_eq!(diff_replacement(from, to), expected);
}

#[test]
fn only_nodes_determine_the_global_shift() {
    let notes = (1..6).map(|row| format!(r#"<text y="1{row}0">{row}</text>"#)).collect::<Vec<_>>();
    let with_notes =
        |nodes: &[_]| create_svg(nodes, "").replace("</svg>", &(notes.concat() + "</svg>"));
    let change = diff_pair(
        &with_notes(&ROW_NODES),
        &with_notes(&ROW_NODES.map(|(id, x, y)| (id, x, y + 20))),
    );
    assert_eq!(change.elements.shift, Some([0.0, 20.0]));
}
