//! `railcheck gallery compare`.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs, io, slice, thread};

use itertools::Itertools;
use railcheck_gallery::{
    self as gallery, Error, GalleryConfig, GalleryEntry, GallerySide, Repository, RepositoryFiles,
    create_command, is_built,
};
use signal_hook::consts::TERM_SIGNALS;

use super::diff::{EXIT_STATUS_HELP, ReviewOptions};
use crate::InputKind;
use crate::cli::console::log_message;
use crate::cli::status::{CliResult, Status};

const CHILD_POLL_INTERVAL: Duration = Duration::from_millis(2);

#[derive(clap::Args)]
#[command(after_help = EXIT_STATUS_HELP)]
pub struct Args {
    /// Branch, tag or commit to compare the working tree with
    #[arg(value_name = "REF")]
    revision: String,
    /// Maps, SVGs, layout JSON and directories [default: the maps of `gallery build`, and every SVG
    /// and layout that git does not ignore]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Output directory for the review [default: railcheck-diff in the .git directory]
    #[arg(long = "out-dir", value_name = "DIR")]
    output_directory: Option<PathBuf>,
    /// Shell command, run on each side, that writes SVGs to the directory `$RAILCHECK_OUT`
    /// [default: `build` in gallery/gallery.toml, or else `railcheck gallery build`]
    #[arg(long, value_name = "COMMAND")]
    build_command: Option<String>,
    /// Overlay ports, hidden stations and waypoints on both sides
    #[arg(long)]
    debug: bool,
    #[command(flatten)]
    review: ReviewOptions,
}

/// Builds the gallery of either side.
struct GalleryBuilder<'a> {
    shell_command: Option<&'a String>,
    /// The build's working directory, relative to the worktree root.
    working_directory: PathBuf,
    /// Relative to the worktree root.
    input_paths: Vec<PathBuf>,
    debug: bool,
    head_root: &'a Path,
    is_interrupted: Arc<AtomicBool>,
}

pub fn run_command(args: &Args) -> CliResult {
    let repository = Repository::discover(Path::new("."))?;
    let list = GalleryConfig::find_nearest()?;
    let head_root = fs::canonicalize(&repository.root)?;
    let input_paths = args.paths.iter().map(|path| make_root_relative(path, &head_root));
    let builder = GalleryBuilder {
        shell_command: args.build_command.as_ref().or(list.build.as_ref()),
        working_directory: make_root_relative(&list.base_directory.join("."), &head_root)?,
        input_paths: input_paths.collect::<Result<_, _>>()?,
        debug: args.debug,
        head_root: &head_root,
        is_interrupted: register_interrupt_flag()?,
    };

    let checkout = repository.check_out(&args.revision)?;
    let base_root = checkout.root();
    let is_missing =
        |path: &&PathBuf| !base_root.join(path).exists() && !head_root.join(path).exists();
    if let Some(path) = builder.input_paths.iter().find(is_missing) {
        return Err(format!("{}: on neither side of the comparison", path.display()).into());
    }
    // The files are listed first, because a build command may write into the working tree.
    let repository_files = RepositoryFiles::list(&checkout, builder.list_scope())?;
    let build_side = |side, root: &Path, label: &str| -> CliResult<GallerySide> {
        log_message(format_args!("Building the gallery of {label}"));
        let output_directory = checkout.temp_directory().join(side);
        (builder.build_gallery(side, root, &output_directory))
            .map_err(|error| format!("cannot build the gallery of {label}: {error}"))?;
        Ok(GallerySide::read(&output_directory, Some(&list.base_directory))?)
    };
    let mut sides = [
        build_side("base", &base_root, &args.revision)?,
        build_side("head", &head_root, "the working tree")?,
    ];
    let has_build_command = builder.shell_command.is_some();
    if !has_build_command {
        repository_files.add_entries(&mut sides, &builder.working_directory)?;
    }
    let omissions = repository_files.list_omissions(&mut sides, has_build_command);
    let mut diff =
        args.review.compute_diff(sides, &list.base_directory, &checkout.list_renames()?)?;
    if diff.entries.len() + diff.identical_count + diff.failing_count == 0 {
        let omissions = omissions.iter().map(|omission| format!("\nNot compared: {omission}"));
        return Err(
            format!("neither side has a map, an SVG or a layout{}", omissions.format("")).into()
        );
    }
    diff.omissions = omissions;
    let default_directory = repository.git_dir.join("railcheck-diff");
    args.review.write_review(&diff, args.output_directory.as_ref().unwrap_or(&default_directory))
}

/// Returns `path` relative to the canonical `root`. `path` may exist only in the base revision.
fn make_root_relative(path: &Path, root: &Path) -> CliResult<PathBuf> {
    let absolute_path = fs::canonicalize(path)
        .or_else(|_| fs::canonicalize(".").map(|directory| directory.join(path)))?;
    let relative_path = (absolute_path.strip_prefix(root))
        .map_err(|_| format!("{}: not inside this repository", path.display()))?;
    Ok(relative_path.to_owned())
}

/// Returns a flag that termination signals set instead of killing the process, so that the
/// temporary worktree is dropped and removed.
fn register_interrupt_flag() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::default();
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::clone(&flag))?;
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}

impl GalleryBuilder<'_> {
    /// Whether `path` exists and, unless a shell command does the build, contains a map.
    fn is_input(&self, path: &Path) -> bool {
        let has_no_map = || {
            path.is_file()
                && matches!(InputKind::from_path(path), Some(InputKind::Svg | InputKind::Layout))
                || matches!(GalleryEntry::from_paths(&[path.into()]), Err(Error::NoMap(_)))
        };
        path.exists() && (self.shell_command.is_some() || !has_no_map())
    }

    /// Returns the root-relative paths that the comparison covers.
    fn list_scope(&self) -> &[PathBuf] {
        if self.input_paths.is_empty() {
            slice::from_ref(&self.working_directory)
        } else {
            &self.input_paths
        }
    }

    /// Whether the worktree at `root` has anything to build. One side has nothing if the change
    /// adds the first map or removes the last.
    fn has_inputs(&self, root: &Path) -> bool {
        root.join(&self.working_directory).is_dir()
            && self.list_scope().iter().any(|path| self.is_input(&root.join(path)))
    }

    fn build_gallery(&self, side: &str, root: &Path, output_directory: &Path) -> CliResult<()> {
        if !self.has_inputs(root) {
            return Ok(gallery::build_empty_gallery(output_directory)?);
        }
        fs::create_dir(output_directory)?;
        let status = self.run_child(&mut self.create_command(side, root, output_directory)?)?;
        // `gallery build` exits with status 1 if a map has errors, which the review then shows.
        let has_map_errors =
            status.code() == Some(Status::CheckFailed as i32) && is_built(output_directory);
        if !status.success() && !has_map_errors {
            return Err(format!("the build command failed with {status}").into());
        }
        match (is_built(output_directory) || gallery::contains_svg(output_directory)?, side) {
            (true, _) => Ok(()),
            // The change adds the first diagram.
            (false, "base") => Ok(gallery::build_empty_gallery(output_directory)?),
            (false, _) => Err("the build command wrote no SVG to `$RAILCHECK_OUT`".into()),
        }
    }

    fn create_command(
        &self,
        side: &str,
        root: &Path,
        output_directory: &Path,
    ) -> io::Result<Command> {
        let working_directory = root.join(&self.working_directory);
        let mut command;
        if let Some(shell_command) = self.shell_command {
            command = create_command("sh", &working_directory);
            command.args(["-ec", shell_command, "sh"]).stdout(io::stderr());
        } else {
            command = create_command(env::current_exe()?, &working_directory);
            command.args(["gallery", "build", "--out-dir"]).arg(output_directory);
            command.stdout(Stdio::null());
        }
        // Relative paths give an entry the same name on both sides.
        let path_to_root: PathBuf = self.working_directory.iter().map(|_| "..").collect();
        let paths = self.input_paths.iter().filter(|path| self.is_input(&root.join(path)));
        command
            .args(self.debug.then_some("--debug"))
            .args(paths.map(|path| Path::new(".").join(&path_to_root).join(path)))
            .env("RAILCHECK_OUT", output_directory)
            .env("RAILCHECK_SIDE", side)
            .env("RAILCHECK_HEAD", self.head_root)
            .stdin(Stdio::null());
        Ok(command)
    }

    /// Runs `command` until it exits, or kills it when a termination signal arrives.
    fn run_child(&self, command: &mut Command) -> CliResult<ExitStatus> {
        let mut child = command.spawn()?;
        while !self.is_interrupted.load(Ordering::Relaxed) {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            thread::sleep(CHILD_POLL_INTERVAL);
        }
        child.kill()?;
        child.wait()?;
        Err("interrupted".into())
    }
}
