//! Parser tests for each construct of the map language.

use std::fmt::Write;

use itertools::Itertools;
use railcheck_diagram::{FlowDirection, Severity, Side};
use railcheck_layout::map::{
    AuthoredColor, GridCell, IconKind, LegendAnchor, LegendPosition, LineId, LineStyle, MarkerFill,
    MarkerShape, Options, Spread,
};
use railcheck_layout::{Map, is_other_diagram, limits, parse};
use rstest::rstest;

const LINE_DECLARATIONS: &str = "%%metro line: m | M | red\n%%metro line: n | N | blue\n";

/// Parses `source`, and asserts that it has no diagnostics.
fn parse_without_diagnostics(source: &str) -> Map {
    let parsed = parse(source);
    assert_eq!(parsed.diagnostics, []);
    parsed.map.unwrap()
}

/// Formats each edge as `from>to`, followed by `:line` or `"label"` if present.
fn format_edges(map: &Map) -> String {
    let edge = |edge: &railcheck_layout::map::Edge| {
        let line = if map[edge.line].is_default {
            String::new()
        } else {
            format!(":{}", map[edge.line].id)
        };
        let label = edge.label.as_ref().map(|label| format!("{label:?}")).unwrap_or_default();
        format!("{}>{}{line}{label}", map[edge.from].id, map[edge.to].id)
    };
    map.edges.iter().map(edge).join(" ")
}

/// Formats each station as `outer/inner/id`.
fn format_station_paths(map: &Map) -> String {
    let path = |station: &railcheck_layout::map::Station| {
        let ancestor_ids =
            map.ancestors(station.section).map(|section| &map[section].id).collect_vec();
        ancestor_ids.into_iter().rev().chain([&station.id]).join("/")
    };
    map.stations.iter().map(path).join(" ")
}

/// Returns the only diagnostic's message and hint, and the source text of its span.
fn expect_one_diagnostic(source: &str, severity: Severity) -> (String, &str) {
    let parsed = parse(source);
    assert_eq!(parsed.map.is_none(), severity == Severity::Error);
    let [diagnostic] = &parsed.diagnostics[..] else { panic!("{:#?}", parsed.diagnostics) };
    assert_eq!(diagnostic.severity, severity);
    assert_eq!(diagnostic.span.line, source[..diagnostic.span.start].split('\n').count());
    (
        format!("{}; {}", diagnostic.message, diagnostic.hint.as_ref().unwrap()),
        &source[diagnostic.span.start..diagnostic.span.end],
    )
}

#[test]
fn every_arrow_style_creates_an_edge() {
    let arrows = "--> --- ----> ==> === ====> -.-> -.- -...-> .-> --o --x o--o x--x e1@-->";
    for arrow in arrows.split(' ') {
        assert_eq!(
            format_edges(&parse_without_diagnostics(&format!("a {arrow} b"))),
            "a>b",
            "{arrow}"
        );
        assert_eq!(
            format_edges(&parse_without_diagnostics(&format!("a {arrow}|yes| b"))),
            "a>b\"yes\"",
            "{arrow}"
        );
    }
}

#[rstest]
#[case::no_spaces("a-->b-.->c==>d---ops--oe", "a>b b>c c>d d>ops ops>e")]
#[case::inline_text(
    "a -- x-ray --> b -. v1.2 .-> c == a = b ==> d",
    r#"a>b"x-ray" b>c"v1.2" c>d"a = b""#
)]
#[case::inline_text_without_spaces("a--ok-->b-.no.->c", r#"a>b"ok" b>c"no""#)]
#[case::quoted_text(r#"a -->|"x | y"| b -- "p --> q" --> c"#, r#"a>b"x | y" b>c"p --> q""#)]
#[case::ampersands("a & b --> c&d", "a>c a>d b>c b>d")]
#[case::semicolons("graph TD;a-->b;;b-->c;", "a>b b>c")]
#[case::invisible("a ~~~ b --> c", "b>c")]
#[case::multiline("a -->\n b\n --> c", "a>b b>c")]
#[case::ids("1 --> a-b --> x.y --> été --> ns:id", "1>a-b a-b>x.y x.y>été été>ns:id")]
#[case::keywords_as_ids("style --> class[Class]\nend[End] --> graph", "style>class end>graph")]
#[case::ids_resembling_arrowheads("a --> b\nx --> o\no --- x", "a>b x>o o>x")]
#[case::duplicates("a --> b\na -->|x| b\na -->|y| b\na -->|x| b", r#"a>b"x / y""#)]
#[case::styling(
    "a:::big --> b[B]:::big\nstyle a fill:#f9f;b --> c\naccDescr {\n x --> y\n}",
    "a>b b>c"
)]
#[case::hash_in_ids("C# --> F#", "C#>F#")]
#[case::letter_head_before_known_id("a-.-ob\nb --> c", "a>b b>c")]
#[case::carriage_returns("a --> b\rb --> c\r", "a>b b>c")]
fn flowchart_syntax_creates_expected_edges(#[case] source: &str, #[case] expected: &str) {
    assert_eq!(format_edges(&parse_without_diagnostics(source)), expected);
}

#[test]
fn edge_text_is_line_ids_when_lines_are_declared() {
    let map = parse_without_diagnostics(&format!(
        "a -->|m, n,| b -- n --> c --> d\na -->|m| b\n{LINE_DECLARATIONS}"
    ));
    assert_eq!(format_edges(&map), "a>b:m a>b:n b>c:n c>d");
    assert_eq!(map.lines.iter().map(|line| line.is_default).collect_vec(), [false, false, true]);
    assert_eq!(
        parse_without_diagnostics("%%metro line: default | D | red\na --> b").lines[1].id,
        "default_"
    );
}

#[test]
fn every_shape_yields_its_label() {
    let shapes =
        r"[_] (_) ([_]) [[_]] [(_)] ((_)) (((_))) >_] {_} {{_}} [/_/] [\_\] [/_\] [\_/] (-_-)";
    for shape in shapes.split(' ') {
        for (raw_label, label) in
            [(" Two words ", "Two words"), ("\"a ]) --> |b|\"", "a ]) --> |b|"), ("", "")]
        {
            let source = format!("a{} --> b", shape.replace('_', raw_label));
            assert_eq!(parse_without_diagnostics(&source).stations[0].label, label, "{source}");
        }
    }
}

#[rstest]
#[case::brackets_inside("a[fetch (x[0])]", "fetch (x[0])")]
#[case::not_a_cylinder("a[(x) or (y)]", "(x) or (y)")]
#[case::path("a[/usr/bin]", "/usr/bin")]
#[case::inner_quotes(r#"a["say "hi" now"]"#, r#"say "hi" now"#)]
#[case::breaks(r"a[1\n2<br>3<BR />4]", "1\n2\n3\n4")]
#[case::over_two_lines("a[\"one\r\n   two\"]", "one\ntwo")]
#[case::unquoted_over_two_lines("a[one\n   two]", "one\ntwo")]
#[case::unpaired_delimiters(
    "a[\"`Collect *.fq, *.bam and _tmp`\"]",
    "Collect *.fq, *.bam and _tmp"
)]
#[case::long_emphasis("a[\"`(**two _short_ words**) 2 * 3`\"]", "(two short words) 2 * 3")]
#[case::markdown("a[\"`**Bold**, _slanted_ snake_case`\"]", "Bold, slanted snake_case")]
#[case::entities(
    "a[\"#quot;A#quot; &amp; #9829; &lt;br&gt; #1a; R&D\"]",
    "\"A\" & ♥ <br> #1a; R&D"
)]
#[case::control_entities("a[\"x#1;&#0;y\"]", "x#1;&#0;y")]
#[case::formatting("a[<b>Bold</b> Vec<T>]", "Bold Vec<T>")]
#[case::formatting_in_a_metro_map("%%metro line: m | M | red\na[<b>x</b>]", "<b>x</b>")]
#[case::blocks("a[<h3>T</h3><ul><li>x</li><li>y</li></ul>]", "T\nx\ny")]
#[case::unclosed_tags("a[<b>Vec<u>]", "Vec<u>")]
#[case::escaped_quotes(r#"a@{ label: "say \"hi\"" }"#, r#"say "hi""#)]
#[case::doubled_quote("a@{ label: 'it''s done' }", "it's done")]
#[case::apostrophe("a@{ label: it's done }", "it's done")]
#[case::literal_block("a@{\n  label: |\n    Trim\n    reads\n}", "Trim\nreads")]
#[case::multiline_flow_mapping("a@{ shape: rect,\n label: \"x\" }", "x")]
#[case::icon("a[fa:fa-car Car]", "Car")]
#[case::properties("a@{\n shape: rect\n label: 'x, }'\n}", "x, }")]
#[case::redeclared("a[Old]\na[New]\na", "New")]
fn label_markup_is_decoded(#[case] source: &str, #[case] label: &str) {
    assert_eq!(parse_without_diagnostics(source).stations[0].label, label);
}

#[rstest]
#[case::first_to_close(
    "a --> b\nsubgraph s\nb --> c\nend\nsubgraph t\nc[C] --> d\nend",
    "a s/b s/c t/d"
)]
#[case::innermost("subgraph s\na --> b\nsubgraph t\nb\nend\nc\nend", "s/a s/t/b s/c")]
#[case::titles(
    "subgraph Two Words\na\nend\nsubgraph \"Two Words\"\nb\nend\nsubgraph\nc\nend",
    "Two_Words/a Two_Words_2/b section_3/c"
)]
#[case::reopened("subgraph s\na\nend\nsubgraph s\nb\nend", "s/a s/b")]
#[case::empty_is_a_node("subgraph s\nsubgraph t [T]\nend\nend", "s/t")]
#[case::metro_declaration("LINES subgraph s\na --> b\nend\nsubgraph t\nb[B]\nend", "s/a t/b")]
#[case::metro_reference("LINES a[A]\nsubgraph s\na --> b\nend", "a s/b")]
fn stations_are_assigned_to_sections(#[case] source: &str, #[case] expected: &str) {
    assert_eq!(
        format_station_paths(&parse_without_diagnostics(
            &source.replace("LINES ", LINE_DECLARATIONS)
        )),
        expected
    );
}

#[rstest]
#[case::source_and_sink("subgraph s\nc\nb\na --> b --> c\nend\nx --> s --> y", "a>b b>c x>a c>y")]
#[case::nested("subgraph s\nsubgraph t\nb\nend\na --> b\nend\nx --> s\ny --> t", "a>b x>a y>b")]
#[case::cycle("subgraph s\na --> b --> a\nend\nx --> s", "a>b b>a x>a")]
#[case::multiple_terminals(
    "subgraph s\na\nb\nend\nsubgraph t\nc\nd\nend\ns --> t",
    "a>c a>d b>c b>d"
)]
#[case::leftward("a <--- b", "b>a")]
#[case::bidirectional("subgraph s\na\nend\nx <--> s <==> y e@<-.-> z", "x>a a>x a>y y>a y>z z>y")]
#[case::empty("subgraph s\nend\nx --> s", "x>s")]
#[case::station_with_section_id("subgraph s\na --> s\nend\ns --> x", "a>s s>x")]
fn subgraph_endpoints_expand_to_stations(#[case] source: &str, #[case] expected: &str) {
    assert_eq!(format_edges(&parse_without_diagnostics(source)), expected);
}

#[rstest]
#[case("graph", FlowDirection::Right)]
#[case("flowchart TD", FlowDirection::Down)]
#[case("Graph bt", FlowDirection::Up)]
#[case("flowchart-elk RL %% why", FlowDirection::Left)]
#[case("graph ^", FlowDirection::Up)]
fn header_sets_flow_direction(#[case] header: &str, #[case] flow: FlowDirection) {
    let map = parse_without_diagnostics(&format!("{header}\na"));
    assert_eq!((map.options.flow, map.stations.len()), (flow, 1));
}

#[test]
fn title_directive_overrides_front_matter() {
    let source =
        "---\ntitle: 'Mine'\nconfig:\n  title: Other\n---\n%% metro maps: a comment? no\na";
    assert_eq!(parse(source).map.unwrap().options.title.unwrap(), "Mine");
    let source = "---\ntitle: Mine\n---\n%% metro map of it all\n%%metro title: A | B;\na";
    assert_eq!(parse_without_diagnostics(source).options.title.unwrap(), "A | B;");
}

#[test]
fn directives_set_map_fields() {
    let map = parse_without_diagnostics(
        "%%metro line: m | M | rgb(1, 2, 3) | dotted | inactive
        %%metro line: n | N | blue
        %%metro files: a | X, Y | Two | banner
        %%metro marker: b | pill, rgb(4, 5, 6)
        %%metro marker_legend: square, open | Optional
        %%metro off_track: a
        %%metro interchange: b | m | n
        %%metro process: b | X|(?!Y)Z
        %%metro group: G | a, b | above
        %%metro legend_combo: m, n | Both
        %%metro legend: br | 10,-5
        %%metro grid: s | 1, -2, 3
        %%metro line_spread: rails | s
        subgraph s [S]
            %%metro direction: BT
            %%metro entry: top | n
            %%metro exit: left
            %%metro number: 4
            a -->|m,n| b --> _c
        end",
    );
    let ([line, ..], [a, b, c], [section]) = (&map.lines[..], &map.stations[..], &map.sections[..])
    else {
        panic!("{map:#?}")
    };
    assert_eq!(
        (line.color.clone(), line.style, line.inactive),
        (Some(AuthoredColor::Single("rgb(1, 2, 3)".into())), LineStyle::Dotted, true)
    );
    let icon = &a.icons[1];
    assert_eq!(
        (icon.kind, &*icon.type_label, icon.caption.as_deref(), icon.banner),
        (IconKind::Files, "Y", Some("Two"), true)
    );
    let marker = b.marker.clone().unwrap();
    assert_eq!(
        (marker.shape, marker.fill),
        (MarkerShape::Pill, MarkerFill::Color("rgb(4, 5, 6)".into()))
    );
    assert_eq!((a.off_track, b.off_track, b.hidden, c.hidden), (true, false, false, true));
    assert_eq!(b.rails, [[LineId(0)], [LineId(1)]]);
    assert_eq!(b.processes, ["X|(?!Y)Z"]);
    assert_eq!((map.groups[0].stations.len(), map.groups[0].above), (2, Some(true)));
    assert_eq!(
        (&*map.line_groups[0].label, &map.marker_legend[0].0.fill),
        ("Both", &MarkerFill::Open)
    );
    assert_eq!(map.options.legend, LegendPosition::Offset(LegendAnchor::BottomRight, 10.0, -5.0));
    assert_eq!(
        section.cell.unwrap().value,
        GridCell { column: 1, row: -2, row_span: 3, column_span: 1 }
    );
    assert_eq!(
        (section.direction.unwrap().value, section.direction.unwrap().span.line),
        (FlowDirection::Up, 15)
    );
    assert_eq!(
        (section.entries[0].value.side, &section.entries[0].value.lines[..]),
        (Side::Top, &[LineId(1)][..])
    );
    assert_eq!((section.exits[0].value.side, section.exits[0].value.lines.len()), (Side::Left, 0));
    assert_eq!(
        (section.number, section.spread, map.options.spread),
        (Some(4), Some(Spread::Rails), Spread::Bundle)
    );
}

#[test]
fn each_option_sets_a_distinct_field() {
    let values = [
        "2",
        "yes",
        "no",
        "light",
        "tl",
        "rails",
        "span",
        "symmetric",
        "top",
        "right",
        "vertical",
        "title",
    ];
    let describe_effect = |key: &&str| {
        let set = |value: &&str| {
            let mut options = Options::default();
            (options.set(key, value).is_ok() && options != Options::default()).then_some(options)
        };
        format!("{:?}", values.iter().find_map(set).expect(key))
    };
    // `theme` is another name for `style`.
    assert_eq!(Options::KEYS.iter().map(describe_effect).unique().count(), Options::KEYS.len() - 1);
}

#[test]
fn process_patterns_apply_scope_and_auto_process() {
    let map = parse_without_diagnostics(
        "%%metro auto_process: yes\n%%metro process_scope: A:B\n%%metro process: b | C(\na --> b --> _c",
    );
    let patterns = map
        .stations
        .iter()
        .map(|station| map.resolve_process_patterns(station).join(" "))
        .collect_vec();
    assert_eq!(patterns, ["(?:^|:)a[^:]*$", r"(?:^|:)A:B:(?:.+:)?C\($", ""]);
}

#[rstest]
#[case("%%metro line: m | Again | green", "declared twice", "m | Again | green")]
#[case("%%metro colour: red", "unknown directive", "colour")]
#[case("%%metro theme: seqera, london-tube", "is not supported", "london-tube")]
#[case("%%metro logo_position: tr", "is not supported", "tr")]
#[case("%%metro output: a.svg | mdoe=dark", "did you mean `mode`?", "mdoe=dark")]
#[case("%%metro output: a.png | scale=0", "is ignored", "scale=0")]
#[case("%%metro text: t | 1,2 italic | Note", "is not supported", "italic")]
#[case("%%metro edits: v2.AAAA", "cannot be decoded", "v2.AAAA")]
#[case("_via[Via]", "label is not drawn", "_via")]
#[case("b[B] -->|m| c[C]", "has no edge", "a")]
#[case("a -->|m| classify[C]\nclasify -->|m| a", "did you mean `classify`?", "clasify")]
#[case("%%metro hello", "no `:`", "metro")]
#[case("direction TB", "outside a subgraph", "direction")]
#[case("%%metro grid: s | 0,0\n%%metro grid: s | 1,0", "two cells", "s")]
#[case("subgraph t\nend", "no stations", "subgraph t")]
#[case("subgraph t\nb\na[A]\nend", "two subgraphs", "a")]
#[case("subgraph t\n%%metro number: 1\nb\nend", "is already used", "1")]
#[case("graph TB", "ignored", "graph")]
#[case("%%metro group: G | a, zzz", "no station", "zzz")]
fn warning_has_expected_message_and_span(
    #[case] suffix: &str,
    #[case] expected_message: &str,
    #[case] expected_span_text: &str,
) {
    let source = format!("{LINE_DECLARATIONS}subgraph s\n%%metro number: 1\na\nend\n{suffix}");
    let (text, span_text) = expect_one_diagnostic(&source, Severity::Warning);
    assert!(text.contains(expected_message), "{text}");
    assert_eq!(span_text, expected_span_text);
}

#[test]
fn markdown_outside_the_fence_is_ignored() {
    let source = "# Title\n\n```sh\nmake\n```\n```mermaid\na --> b\n```\nMore words.";
    assert_eq!(expect_one_diagnostic(source, Severity::Warning).1, "# Title");
    assert_eq!(format_edges(&parse(source).map.unwrap()), "a>b");
}

#[rstest]
#[case("subgraph s\na\nend s", "statement to end", "s")]
#[case("subgraph s [S] extra\na\nend", "statement to end", "extra")]
#[case("graph XY\na", "not a direction", "XY")]
#[case("a -- b", "not an arrow", "--")]
#[case("a <-- b", "not an arrow", "<--")]
#[case("a -->", "no target", "-->")]
#[case("subgraph s\na -->\nend", "no target", "-->")]
#[case("a\n%%{init: {", "not closed", "%%{")]
#[case("---\ntitle: x\na", "not closed", "---")]
#[case("%%metro line: m | M | dashd\na", "did you mean `dashed`?", "dashd")]
#[case("%%metro line: m | M | red | blue\na", "conflicts", "blue")]
#[case("%%metro line: m | M | red, blue, teal\na", "one colour, or two", "red, blue, teal")]
#[case("a@{ label: [x }", "not valid YAML", "@{")]
#[case("xychart\n  bar [1, 2]", "unsupported diagram type", "xychart")]
#[case("a\0", "UTF-8", "\0")]
#[case("%%metro line: m | Reads | red\na -->|reads| b", "did you mean `m`?", "reads")]
#[case("%%metro font_scale: NaN\na", "a number", "NaN")]
#[case("%%metro track_gap: 3.1\na", "0 to 3", "3.1")]
#[case("%%metro legend_combo: m | One\na", "LINE, LINE", "m | One")]
fn error_has_expected_message_and_span(
    #[case] source: &str,
    #[case] expected_message: &str,
    #[case] expected_span_text: &str,
) {
    let (text, span_text) = expect_one_diagnostic(source, Severity::Error);
    assert!(text.contains(expected_message), "{text}");
    assert_eq!(span_text, expected_span_text);
}

#[test]
fn ids_and_colors_exclude_attribute_metacharacters() {
    for metacharacter in ["\"", "'", "<", ">", "\\", ";x", "}", "\" onload=\"x", " url(x)", "&"] {
        for template in [
            "line: m_ | M | red",
            "line: m | M | red_",
            "line: m | M | rgb(1,2,3_)",
            "marker: a | pill, #fff_",
        ] {
            let source = format!("%%metro {}\na", template.replace('_', metacharacter));
            assert!(parse(&source).map.is_none(), "{source}");
        }
        let sources = [format!("a{metacharacter}b"), format!("subgraph s{metacharacter}t\na\nend")];
        for map in sources.iter().filter_map(|source| parse(source).map) {
            let mut ids = map
                .stations
                .iter()
                .map(|element| &element.id)
                .chain(map.sections.iter().map(|element| &element.id));
            assert!(ids.all(|id| id.chars().all(|c| c.is_alphanumeric() || c == '_')), "{map:?}");
        }
    }
}

fn generate_lines(count: usize, line: fn(usize) -> String) -> String {
    (0..count).fold(String::new(), |mut text, index| {
        writeln!(text, "{}", line(index)).unwrap();
        text
    })
}

#[rstest]
#[case::label(limits::MAX_TEXT_LENGTH, |index| format!("a[{}]", "é".repeat(index)))]
#[case::id(limits::MAX_TEXT_LENGTH, |index| "a".repeat(index))]
#[case::title(limits::MAX_TEXT_LENGTH, |index| format!("%%metro title: {}\na", "x".repeat(index)))]
#[case::nesting(limits::MAX_NESTING_DEPTH, |index| generate_lines(index, |index| format!("subgraph s{index}")) + "a" + &"\nend".repeat(index))]
#[case::lines(limits::MAX_LINES, |index| generate_lines(index, |index| format!("%%metro line: l{index} | L | red")) + "a")]
#[case::icons(limits::MAX_ICONS, |index| "%%metro file: a | X\n".repeat(index) + "a")]
fn limits_are_inclusive(#[case] limit: usize, #[case] source: fn(usize) -> String) {
    parse_without_diagnostics(&source(limit));
    assert!(
        expect_one_diagnostic(&source(limit + 1), Severity::Error).0.contains(&limit.to_string())
    );
}

#[test]
fn edge_and_label_expansion_is_bounded() {
    let group = |size: usize| (0..size).map(|index| format!("s{index}")).join(" & ");
    let edges = format!("{0} --> {0}", group(1001));
    assert!(expect_one_diagnostic(&edges, Severity::Error).0.contains("1000000 edges"));
    let labels = format!("{0} -->|{1}| {0}", group(200), "x".repeat(1000));
    assert!(expect_one_diagnostic(&labels, Severity::Error).0.contains("32 MiB of labels"));
    assert!(
        expect_one_diagnostic(&" ".repeat(limits::MAX_FILE_BYTES + 1), Severity::Error)
            .0
            .contains("32 MiB")
    );
}

#[test]
fn diagnostics_are_truncated_at_the_limit() {
    let diagnostics = parse(&"a -> b\n".repeat(500)).diagnostics;
    assert_eq!(diagnostics.len(), limits::MAX_DIAGNOSTICS + 1);
    assert_eq!(
        diagnostics[limits::MAX_DIAGNOSTICS].message,
        "too many errors; only the first 100 are shown"
    );
}

#[test]
fn flowchart_hides_underscore_ids_only_if_unlabelled() {
    let hidden = |header: &str| {
        let map = parse(&format!("{header}_start[Start] --> __init__ --> _via[ ]")).map.unwrap();
        map.stations.iter().map(|station| station.hidden).collect_vec()
    };
    assert_eq!([hidden(""), hidden(LINE_DECLARATIONS)], [[false, false, true], [true; 3]]);
}

#[rstest]
#[case("%%metor title: Hello", "metor", "did you mean `metro`?")]
#[case("%%metro file: _x | BAM", "_x", "is hidden")]
#[case("%%metro marker: _x | square", "_x", "is hidden")]
fn ineffective_directive_reports_warning(
    #[case] line: &str,
    #[case] span_text: &str,
    #[case] expected_message: &str,
) {
    let source = format!("{LINE_DECLARATIONS}%% metric names: none\n{line}\na -->|m| _x");
    let (text, expected_span_text) = expect_one_diagnostic(&source, Severity::Warning);
    assert!(
        text.contains(expected_message) && expected_span_text == span_text,
        "{text} at {expected_span_text}"
    );
}

#[test]
fn mermaid_block_is_extracted_from_html() {
    let page = "<html>\n<body>\n<pre class=\"mermaid\" style=\"text-align: center;\">\nflowchart TB\n a --> b\n</pre>\n</body></html>";
    assert_eq!(format_edges(&parse_without_diagnostics(page)), "a>b");
}

#[rstest]
#[case("", None, LineStyle::Solid)]
#[case("| | dashed", None, LineStyle::Dashed)]
#[case("| dotted | #f00", Some("#f00"), LineStyle::Dotted)]
#[case("| rgb(1, 2, 3), teal", Some("light-dark(rgb(1, 2, 3), teal)"), LineStyle::Solid)]
#[case("| light-dark(red, blue) | solid", Some("light-dark(red, blue)"), LineStyle::Solid)]
fn line_fields_are_classified_by_content(
    #[case] fields: &str,
    #[case] color: Option<&str>,
    #[case] style: LineStyle,
) {
    let map = parse_without_diagnostics(&format!("%%metro line: m | M {fields}\na"));
    let actual_color = map.lines[0].color.as_ref().map(ToString::to_string);
    assert_eq!((actual_color.as_deref(), map.lines[0].style), (color, style));
}

#[rstest]
#[case("title: Main # draft", "Main")]
#[case("title: >-\n  Long\n  title", "Long title")]
#[case("config:\n  title: [x]\ntitle: 1.10", "1.10")]
fn front_matter_is_yaml(#[case] yaml: &str, #[case] title: &str) {
    let map = parse_without_diagnostics(&format!("---\n{yaml}\n---\na --> b"));
    assert_eq!(map.options.title.unwrap(), title);
}

#[test]
fn directive_with_a_space_is_a_comment() {
    let map = parse_without_diagnostics("%%metro title: New\n%% metro title: Old\na");
    assert_eq!(map.options.title.unwrap(), "New");
    let (message, _) = expect_one_diagnostic("%% metro title: Old\na", Severity::Warning);
    assert!(message.contains("remove the space"), "{message}");
}

#[rstest]
#[case("futureDiagram\n  a : b", true)]
#[case("pie title Pets", true)]
#[case("gitGraph LR:\n  commit", true)]
#[case("digraph {\n a -> b\n}", true)]
#[case("flowchar LR\n a --> b", false)]
#[case("two words --> b", false)]
#[case("trim\nalign\n%%metro title: T", false)]
fn only_flowcharts_are_maps(#[case] source: &str, #[case] expected: bool) {
    assert_eq!(is_other_diagram(source), expected);
}

#[test]
fn edge_properties_create_no_station() {
    let map = parse_without_diagnostics("a --> b\nL_a_b_0@{ animate: true }");
    assert_eq!(format_station_paths(&map), "a b");
}
