//! Times each phase, oracle and rule in process, on an example and on a generated large map.
//! `cargo bench -- FILTER` prints only the rows whose names contain `FILTER`.

use std::fmt::Write;
use std::hint::black_box;
use std::time::{Duration, Instant};

use itertools::Itertools;
use railcheck::cli::NativeHost;
use railcheck::oracle::import::svg::read_svg;
use railcheck::oracle::{Layer, Oracle, RULES};
use railcheck::{Host, Settings, Source, draw_map_with};

type BenchResult<T> = Result<T, Box<dyn std::error::Error>>;

const SAMPLE_COUNT: usize = 15;
/// Each section has five stations.
const LARGE_MAP_SECTION_COUNT: usize = 200;

/// Generates a chain of sections with one diamond each, and a line that skips alternate sections.
fn generate_large_map() -> BenchResult<Source> {
    let mut text =
        "%%metro line: a | A | #1b9e77\n%%metro line: b | B | #4f6bd8\ngraph LR\n".to_owned();
    for i in 0..LARGE_MAP_SECTION_COUNT {
        writeln!(
            text,
            "subgraph p{i} [Stage {i}]\nin{i} -->|a| x{i} & y{i} & z{i} -->|a| out{i}\nend"
        )?;
    }
    for i in 2..LARGE_MAP_SECTION_COUNT {
        writeln!(text, "out{} -->|a| in{i}\nout{} -->|b| in{i}", i - 1, i - 2)?;
    }
    Ok(Source { path: "large.mmd".into(), text })
}

/// Times the steps of `render --validate`, then each rule in isolation, including its indexes.
fn measure_steps(source: &Source) -> BenchResult<Vec<(String, Duration)>> {
    let host = NativeHost::default();
    let drawing = draw_map_with(&host, source, &Settings::default())?;
    let svg = host.run_step("svg", || drawing.to_svg());
    black_box(drawing.run_rules(&host, &Oracle::new(), Some(&svg)));
    let steps = host.timings.list_durations().into_iter();
    let (layout, rendered) = (&drawing.diagram, read_svg(&svg)?);
    let rules = RULES.iter().map(|rule| {
        let oracle = Oracle::new().retain(|candidate| candidate.id == rule.id);
        let start_time = Instant::now();
        black_box(match rule.layer() {
            Layer::Render => oracle.run(&[Layer::Render], &rendered, Some(layout)),
            _ => oracle.run(Layer::PLAN, layout, None),
        });
        (format!("rule {}", rule.id), start_time.elapsed())
    });
    Ok(steps.map(|(name, duration)| (name.to_owned(), duration)).chain(rules).collect())
}

fn main() -> BenchResult<()> {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let maps = [Source::read("examples/rnaseq.mmd".as_ref())?, generate_large_map()?];
    let samples: Vec<Vec<_>> = (maps.iter())
        .map(|map| (0..SAMPLE_COUNT).map(|_| measure_steps(map)).flatten_ok().try_collect())
        .try_collect()?;
    let heading = format!("Median of {SAMPLE_COUNT} runs, in µs");
    println!("{heading:32}{:>12}{:>16}", "rnaseq", "1,000 stations");
    let names = samples[0].iter().map(|(name, _)| name).unique();
    for name in names.filter(|name| name.contains(&filter)) {
        let compute_median = |map_index: usize| {
            let matching = samples[map_index].iter().filter(|(step_name, _)| step_name == name);
            let mut durations = matching.map(|&(_, duration)| duration).sorted();
            durations.nth(SAMPLE_COUNT / 2).unwrap_or_default().as_micros()
        };
        println!("{name:32}{:>12}{:>16}", compute_median(0), compute_median(1));
    }
    Ok(())
}
