//! `railcheck gallery diff`.

use std::path::{Path, PathBuf};

use railcheck_gallery::{DEFAULT_PIXEL_TOLERANCE, Diff, DiffOptions, GallerySide};

use super::checker::GalleryChecker;
use crate::cli::config_file::ConfigFile;
use crate::cli::console::write_stdout;
use crate::cli::status::{CliResult, Status};
use crate::gallery_settings::validate_pixel_tolerance;

pub const EXIT_STATUS_HELP: &str = "Exit status: 0 byte-identical (no page written); \
    1 differences (page written); 2 usage, configuration or I/O error.";

#[derive(clap::Args)]
#[command(after_help = EXIT_STATUS_HELP)]
pub struct Args {
    /// Directory of the SVGs before the change
    #[arg(value_name = "BASE_DIR")]
    base_directory: PathBuf,
    /// Directory of the SVGs after the change
    #[arg(value_name = "HEAD_DIR")]
    head_directory: PathBuf,
    /// Output directory for index.html, summary.md and diff.json
    #[arg(value_name = "OUT_DIR")]
    output_directory: PathBuf,
    #[command(flatten)]
    review: ReviewOptions,
}

/// The options common to `diff` and `compare`.
#[derive(clap::Args)]
pub struct ReviewOptions {
    /// Pull request number to show in the page title
    #[arg(long = "pr", value_name = "N")]
    pull_request_number: Option<u64>,
    /// Condition for exit status 1; it does not affect the page
    #[arg(long, value_name = "CONDITION", default_value = "changes")]
    fail_on: FailureCondition,
    /// Distance, from 0 to 1 px, by which outlines may differ without a visible change [default:
    /// `pixel-tolerance` in railcheck.toml, or else 0.05]
    #[arg(long, value_name = "PX", value_parser = parse_pixel_tolerance)]
    pixel_tolerance: Option<f64>,
}

fn parse_pixel_tolerance(text: &str) -> Result<f64, String> {
    validate_pixel_tolerance(text.parse::<f64>().map_err(|error| error.to_string())?)
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailureCondition {
    /// Any difference
    Changes,
    /// A difference that is not proved to be invisible
    VisibleChanges,
    /// A new or much larger error, lost rule coverage, or a head that does not render
    NewErrors,
    /// No condition
    Never,
}

pub fn run_command(args: &Args) -> CliResult {
    let Args { base_directory, head_directory, output_directory, review } = args;
    let (base, head) = rayon::join(
        || GallerySide::read(base_directory, None),
        || GallerySide::read(head_directory, None),
    );
    let diff = review.compute_diff([base?, head?], head_directory, &[])?;
    review.write_review(&diff, output_directory)
}

impl ReviewOptions {
    /// Compares `sides`, with the `[gallery]` settings that apply in `config_directory`.
    pub fn compute_diff(
        &self,
        sides: [GallerySide; 2],
        config_directory: &Path,
        renamed_sources: &[[PathBuf; 2]],
    ) -> CliResult<Diff> {
        let any_file = config_directory.join("any.svg");
        let settings = ConfigFile::find_nearest(&any_file)?.resolve_for_file(&any_file).gallery;
        let checker = GalleryChecker::default();
        let options = DiffOptions {
            read_options: &|path| {
                checker.find_config(path).resolve_for_file(path).build_read_options()
            },
            check: &|path, svg, diagram| checker.check_diagram(path, svg, diagram),
            apply_baseline: &|path, violations| checker.apply_baseline(path, violations),
            pixel_tolerance: self
                .pixel_tolerance
                .or(settings.pixel_tolerance)
                .unwrap_or(DEFAULT_PIXEL_TOLERANCE),
            ignored_text: &settings.ignore_text,
            renamed_sources,
        };
        let diff = Diff::from_sides(sides, &options);
        checker.finish()?;
        Ok(diff)
    }

    /// Writes and prints the review, and returns the exit status.
    pub fn write_review(&self, diff: &Diff, output_directory: &Path) -> CliResult {
        let page_path = diff.write(output_directory, self.pull_request_number)?;
        let footer = page_path.map(|path| format!("Review: {}\n", path.display()));
        write_stdout(format!("{diff}{}", footer.unwrap_or_default()))?;
        Ok(Status::from_check(diff.entries.iter().any(|entry| match self.fail_on {
            FailureCondition::Changes => true,
            FailureCondition::VisibleChanges => entry.visible,
            FailureCondition::NewErrors => entry.count_new_errors() > 0,
            FailureCondition::Never => false,
        })))
    }
}
