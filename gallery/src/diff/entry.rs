//! Compares the two sides of one entry.

use kurbo::Point;
use railcheck_oracle::metrics::compute_metrics;

use super::alignment::find_dominant_displacement;
use super::elements::ElementChanges;
use super::graph::{EditKind, GraphMatching};
use super::image::{MAX_REGIONS, Visibility, compare_images, remove_matches, round_to_u64};
use super::loaded::LoadedSvg;
use super::matching::{BASE, HEAD};
use super::model::{Change, Status};
use super::options::DiffOptions;
use super::side::EntryFiles;
use super::text;
use super::violations::{Correspondence, SideResult, compare_violations};
use crate::files::to_entry_name;
use crate::page::Pane;

/// The name and the files of an entry on each side that has it.
pub(super) type EntryPair = [Option<(std::path::PathBuf, EntryFiles)>; 2];

pub(super) fn compare_entry(pair: &EntryPair, options: &DiffOptions) -> Change {
    let names = pair.each_ref().map(|side| side.as_ref().map(|(name, _)| to_entry_name(name)));
    let entries = pair.each_ref().map(|side| side.as_ref().map(|(_, entry)| entry));
    let (status, name, previous_name) = match names {
        [Some(old), Some(new)] if old != new => (Status::Renamed, new, Some(old)),
        [Some(_), Some(name)] => (Status::Changed, name, None),
        [None, Some(name)] => (Status::Added, name, None),
        [name, None] => (Status::Removed, name.unwrap_or_default(), None),
    };
    let source_path = entries.iter().flatten().last().map(|entry| entry.source_path.clone());
    let source_path = source_path.unwrap_or_default();
    // If only one side has a build record, its layout violations would be misreported as fixed or new.
    let uses_records = entries.iter().flatten().all(|entry| entry.record.is_some());
    let read_options = (options.read_options)(&source_path);
    let load_side = |side: usize| {
        let entry = entries[side]?;
        Some(LoadedSvg::read(entry, &read_options).map(|loaded| {
            let record = entry.record.as_ref().filter(|_| uses_records);
            let result = SideResult::new(
                (options.check)(&source_path, &loaded.text, loaded.diagram()),
                record,
            );
            (loaded, result)
        }))
    };
    let sides: [_; 2] = rayon::join(|| load_side(BASE), || load_side(HEAD)).into();
    let [base, head] = sides.each_ref().map(|side| side.as_ref()?.as_ref().ok());
    let failures = sides.each_ref().map(|side| Some(&**side.as_ref()?.as_ref().err()?));
    let mut change = Change {
        name,
        previous_name,
        status,
        visible: true,
        error: failures[HEAD].or(failures[BASE]).map(|failure| failure.message.clone()),
        skipped: head.map(|(_, result)| result.skipped.clone()).unwrap_or_default(),
        panes: [base, head].map(|side| side.map(|(loaded, _)| loaded.to_pane())),
        ..Change::default()
    };
    let mut correspondence = Correspondence::default();
    if let (Some((base, _)), Some((head, _))) = (base, head) {
        correspondence = change.compare_sides([base, head], options);
    } else if let Some((loaded, _)) = base.or(head) {
        change.changed_pixels = round_to_u64(loaded.svg.size().ceil().area());
    }
    if matches!(entries, [Some(base), Some(head)] if base.is_identical_to(head)) {
        // A rename alone changes no violation, even if the file is unreadable or was not fully checked.
        change.visible = false;
    } else if let Some((_, head_result)) = head {
        let base_result = base.map(|(_, result)| result);
        let apply_baseline = |violations| (options.apply_baseline)(&source_path, violations);
        let changes = compare_violations(base_result, head_result, &correspondence, apply_baseline);
        (change.appeared, change.fixed) = (changes.appeared, changes.fixed);
        change.fixed.extend(failures[BASE].cloned());
    } else {
        change.appeared.extend(failures[HEAD].cloned());
    }
    change
}

impl Change {
    fn compare_sides(&mut self, sides: [&LoadedSvg; 2], options: &DiffOptions) -> Correspondence {
        let diagrams = sides.map(LoadedSvg::diagram);
        let matching = GraphMatching::compute(diagrams);
        self.metrics = Some(diagrams.map(compute_metrics));
        match compare_images(sides, options) {
            Ok(difference) => {
                (self.visible, self.visibility) =
                    (difference.visibility.is_visible(), difference.visibility);
                (self.changed_pixels, self.regions) =
                    (difference.changed_pixels, difference.regions);
            }
            Err(cause) => self.error = Some(format!("cannot compare the pixels: {cause}")),
        }
        self.edits = matching.list_edits();
        self.edits.retain(|edit| match (edit.kind, edit.sentence.labels()) {
            (EditKind::Renamed, [.., old, new]) => {
                remove_matches(old, options.ignored_text)
                    != remove_matches(new, options.ignored_text)
            }
            _ => true,
        });
        if self.visible {
            self.elements = ElementChanges::compute(diagrams, &matching.map_changed_ids());
        } else {
            self.edits.retain(|edit| edit.kind == EditKind::Reversed);
        }
        if self.visibility != Visibility::PixelsDiffer {
            self.text_diff = text::diff_lines(&sides[BASE].text, &sides[HEAD].text);
        }
        if let (Visibility::Unproved, Some(head)) = (self.visibility, &self.panes[HEAD]) {
            // The rasteriser draws all characters that the bundled fonts lack as the same glyph.
            let text_edits = self.edits.iter().filter(|edit| edit.kind == EditKind::Renamed);
            self.regions =
                text_edits.map(|edit| head.to_stage_box(edit.bbox)).take(MAX_REGIONS).collect();
            self.changed_pixels =
                round_to_u64(self.regions.iter().map(|[.., width, height]| width * height).sum());
        }
        let anchors = matching.list_anchors();
        if let [Some(base), Some(head)] = &mut self.panes {
            align_panes([base, head], &anchors);
        }
        let displacement = find_dominant_displacement(anchors.iter().map(|&[old, new]| new - old));
        Correspondence { renamed_ids: matching.map_changed_names(), displacement }
    }
}

/// Offsets one of the panes on each axis, so that as many `anchors` as possible coincide.
fn align_panes([base, head]: [&mut Pane; 2], anchors: &[[Point; 2]]) {
    let displacements =
        anchors.iter().map(|&[old, new]| head.to_image_point(new) - base.to_image_point(old));
    let displacement = find_dominant_displacement(displacements);
    base.set_origin([displacement.x.max(0.0), displacement.y.max(0.0)]);
    head.set_origin([(-displacement.x).max(0.0), (-displacement.y).max(0.0)]);
}
