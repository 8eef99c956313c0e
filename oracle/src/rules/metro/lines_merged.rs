//! The part of `lines-merged` that checks metro maps.

use itertools::Itertools;
use railcheck_diagram::DiagramBuilder;

use crate::analysis::connectivity::Overlaps;
use crate::rules::prelude::*;

/// Draws two lines between the same two stations, `gap` px apart.
pub(in crate::rules) fn draw_parallel_lines(
    builder: &mut DiagramBuilder,
    gap: f64,
) -> &mut DiagramBuilder {
    builder.metro().station("trim", (0.0, 2.0)).station("align", (120.0, 2.0));
    builder.edge("trim", "align", [(0.0, 0.0), (120.0, 0.0)]).on("dna");
    builder.edge("trim", "align", [(0.0, gap), (120.0, gap)]).on("rna")
}

pub(in crate::rules) fn check(context: &Context, findings: &mut Findings) {
    let overlaps = context.shared(Overlaps::new);
    let long_overlaps =
        overlaps.0.iter().filter(|overlap| overlap.length > context.tolerances.merged_length);
    let longest_per_pair = long_overlaps.dedup_by(|a, b| a.lines == b.lines);
    findings.extend(longest_per_pair.map(|overlap| overlap.build_finding(context, "overlap")));
}
