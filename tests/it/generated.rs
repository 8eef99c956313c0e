//! Property test: every valid map renders without errors. The generator uses every kind of directive.
//! `RAILCHECK_FUZZ_CASES` sets the case count and `RAILCHECK_SEED` the seed.

use std::cell::Cell;
use std::fmt::Write;

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use railcheck::oracle::diagram::Severity;
use railcheck::{Settings, Source, draw_map};

const LINE_COUNT: usize = 5;
const SECTION_COUNT: usize = 7;
const SIDES: &[&str] = &["left", "right", "top", "bottom"];
const NAMES: &[&str] = &[
    "QC",
    "Align",
    "Mark duplicates",
    "Collect insert size metrics",
    "日本語の名前",
    " ",
    "Two\\nlines",
];
const STATION_DIRECTIVES: &[&str] = &[
    "file: @ | FASTQ",
    "files: @ | BAM, CRAM | Aligned reads",
    "dir: @ | Results folder",
    "off_track: @",
    "marker: @ | pill, open",
    "marker: @ | square, #ff0000",
    "interchange: @ | l0, l2 | l1, l3",
    "group: Core steps | @, s0",
    "group: Extra | @ | above",
];
const OPTIONS: &[&str] = &[
    "line_spread: centered",
    "line_spread: rails",
    "diamond_style: symmetric",
    "compact_offsets: true",
    "center_ports: true",
    "row_align: top",
    "line_order: span",
    "label_angle: 45",
    "label_angle: -90",
    "fold_threshold: 3",
    "x_spacing: 10",
    "y_spacing: 10",
    "section_x_gap: 0",
    "section_y_gap: 0",
    "section_y_gap: 120",
    "track_gap: 0",
    "track_gap: 3",
    "font_scale: 1.6",
    "font_scale: 0.6",
    "stroke_scale: 2",
    "stroke_scale: 0.6",
    "style: seqera",
    "directional: true",
];

#[derive(Debug, Clone)]
struct Section {
    cell: Option<(u8, u8, u8, u8)>,
    direction: Option<&'static str>,
    /// A keyword, a side and a line mask.
    ports: Vec<(&'static str, &'static str, u8)>,
}

#[derive(Debug, Clone)]
struct Station {
    /// Whether it starts the next section.
    starts_section: bool,
    is_ungrouped: bool,
    hidden: bool,
    name: &'static str,
    directive: Option<&'static str>,
    /// For each predecessor, how many stations earlier it is (below 1 makes a cycle), and a line mask.
    predecessors: Vec<(isize, u8)>,
}

#[derive(Clone)]
struct Map {
    header: &'static str,
    options: Vec<&'static str>,
    has_fixed_cells: bool,
    sections: Vec<Section>,
    stations: Vec<Station>,
}

fn format_line_ids(mask: u8) -> String {
    let ids: Vec<_> = (0..LINE_COUNT)
        .filter(|line| mask >> line & 1 == 1)
        .map(|line| format!("l{line}"))
        .collect();
    ids.join(",")
}

impl std::fmt::Debug for Map {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let format_id = |index: usize| {
            format!("{}s{index}", if self.stations[index].hidden && index > 0 { "_" } else { "" })
        };
        writeln!(formatter, "\ngraph {}", self.header)?;
        self.options.iter().try_for_each(|option| writeln!(formatter, "%%metro {option}"))?;
        for (line, color) in
            ["#e63946", "#2db572", "#4c9be8", "#f5c542", "#b57edc"].iter().enumerate()
        {
            writeln!(formatter, "%%metro line: l{line} | Line {line} | {color}")?;
        }
        let (mut bodies, mut top_level, mut section) =
            (vec![String::new(); SECTION_COUNT], String::new(), 0);
        for (index, station) in self.stations.iter().enumerate() {
            section = (section + usize::from(station.starts_section)) % SECTION_COUNT;
            writeln!(
                if station.is_ungrouped { &mut top_level } else { &mut bodies[section] },
                "  {}[{}]",
                format_id(index),
                station.name
            )?;
            station.directive.iter().try_for_each(|directive| {
                writeln!(formatter, "%%metro {}", directive.replace('@', &format_id(index)))
            })?;
            for &(offset, mask) in &station.predecessors {
                if let Some(predecessor) =
                    index.checked_add_signed(-offset).filter(|&i| i < self.stations.len())
                {
                    writeln!(
                        top_level,
                        "  {} -->|{}| {}",
                        format_id(predecessor),
                        format_line_ids(mask),
                        format_id(index)
                    )?;
                }
            }
        }
        for (index, (section, body)) in
            self.sections.iter().zip(bodies).enumerate().filter(|s| !s.1.1.is_empty())
        {
            if let Some((column, row, row_span, column_span)) =
                section.cell.filter(|_| self.has_fixed_cells)
            {
                writeln!(
                    formatter,
                    "%%metro grid: p{index} | {column},{row},{row_span},{column_span}"
                )?;
            }
            writeln!(formatter, "subgraph p{index} [{}]", NAMES[index % 5])?;
            section
                .direction
                .iter()
                .try_for_each(|flow| writeln!(formatter, "  %%metro direction: {flow}"))?;
            for (role, side, mask) in &section.ports {
                writeln!(formatter, "  %%metro {role}: {side} | {}", format_line_ids(*mask))?;
            }
            writeln!(formatter, "{body}end")?;
        }
        formatter.write_str(&top_level)
    }
}

fn generate_maps() -> impl Strategy<Value = Map> {
    let generate_mask =
        || prop_oneof![(0..LINE_COUNT).prop_map(|line| 1_u8 << line), 1_u8..1 << LINE_COUNT];
    let generate_span = || prop_oneof![6 => Just(1_u8), 1 => 2_u8..4];
    let section = (
        weighted(0.8, (0_u8..4, 0_u8..3, generate_span(), generate_span())),
        weighted(0.3, select(&["LR", "TB", "RL", "BT"][..])),
        vec((select(&["entry", "exit"][..]), select(SIDES), generate_mask()), 0..3),
    );
    let section = section.prop_map(|(cell, direction, ports)| Section { cell, direction, ports });
    let offset = prop_oneof![20 => 1_isize..3, 8 => 3_isize..12, 1 => -4_isize..1];
    let weighted_bool = prop::bool::weighted;
    let station = (
        weighted_bool(0.25),
        weighted_bool(0.05),
        weighted_bool(0.06),
        select(NAMES),
        weighted(0.25, select(STATION_DIRECTIVES)),
        vec((offset, generate_mask()), 0..4),
    );
    let station = station.prop_map(
        |(starts_section, is_ungrouped, hidden, name, directive, predecessors)| Station {
            starts_section,
            is_ungrouped,
            hidden,
            name,
            directive,
            predecessors,
        },
    );
    let header = prop_oneof![8 => Just("LR"), 1 => select(&["TB", "RL", "BT"][..])];
    let map = (
        header,
        vec(select(OPTIONS), 0..3),
        any::<bool>(),
        vec(section, SECTION_COUNT),
        vec(station, 1..28),
    );
    map.prop_map(|(header, options, has_fixed_cells, sections, stations)| Map {
        header,
        options,
        has_fixed_cells,
        sections,
        stations,
    })
}

#[test]
fn every_generated_map_renders_without_errors() {
    let read_setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let cases: u32 = read_setting("RAILCHECK_FUZZ_CASES", 100);
    let rng_seed = RngSeed::Fixed(read_setting("RAILCHECK_SEED", 1).into());
    let config = Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 4000,
        ..Config::default()
    };
    let rendered_count = Cell::new(0);
    let result = TestRunner::new(config).run(&generate_maps(), |map| {
        let source = Source { path: "generated.mmd".into(), text: format!("{map:?}") };
        let drawing = draw_map(&source, &Settings::default())
            .map_err(|error| TestCaseError::fail(error.to_string()))?;
        let mut violations = drawing.validate(&drawing.to_svg()).into_iter();
        let failure = violations.find(|violation| {
            violation.severity == Severity::Error || violation.rule == "edge-via-station"
        });
        rendered_count.set(rendered_count.get() + 1);
        failure.map_or(Ok(()), |failure| Err(TestCaseError::fail(failure.to_string())))
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    assert_eq!(rendered_count.get(), cases);
}
