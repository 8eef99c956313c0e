//! Finds `railcheck.toml` and applies its path-dependent parts.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use railcheck_oracle::{CheckResult, Oracle};
use toml::Spanned;

use super::paths::{make_relative, resolve_directory, resolve_parent};
use crate::{Config, Error, IgnoreEntry, Source};

const CONFIG_FILE_NAME: &str = "railcheck.toml";
const DEFAULT_BASELINE_FILE_NAME: &str = "railcheck-baseline.json";

/// A config with its location and compiled path patterns.
#[derive(Debug, Clone, Default)]
pub struct ConfigFile {
    config: Config,
    directory: PathBuf,
    /// One matcher for each of `config.ignore_entries`.
    ignore_matchers: Vec<Gitignore>,
    /// One matcher for each of `config.role_entries`.
    role_matchers: Vec<Gitignore>,
}

impl ConfigFile {
    /// Reads the nearest config above `file`, or else above the working directory.
    pub(super) fn find_nearest(file: &Path) -> Result<Self, Error> {
        let search_ancestors = |directory: PathBuf| {
            let mut paths = directory.ancestors().map(|ancestor| ancestor.join(CONFIG_FILE_NAME));
            paths.find(|path| path.is_file())
        };
        let path = search_ancestors(resolve_parent(file))
            .or_else(|| search_ancestors(resolve_directory(Path::new(""))));
        Self::read(path.map(|path| make_relative(&path, "")).as_deref())
    }

    /// Reads the config at `path`, or returns the defaults for `None`.
    pub(super) fn read(path: Option<&Path>) -> Result<Self, Error> {
        path.map_or_else(|| Ok(Self::default()), |path| Self::parse(&Source::read(path)?))
    }

    /// Parses a config whose paths are relative to the directory of `source`.
    ///
    /// # Errors
    /// As [`Config::parse`], or if a path pattern is malformed.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        let config = Config::parse(source)?;
        let ignore_matchers = (config.ignore_entries.iter())
            .map(|entry| compile_patterns(source, &entry.paths))
            .collect::<Result<_, _>>()?;
        let role_matchers = (config.role_entries.iter())
            .map(|entry| compile_patterns(source, entry.paths.as_deref().unwrap_or_default()))
            .collect::<Result<_, _>>()?;
        let directory = source.path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(Self { config, directory, ignore_matchers, role_matchers })
    }

    /// The path of the baseline, which need not exist.
    #[must_use]
    pub fn baseline_path(&self) -> PathBuf {
        let default_path = Path::new(DEFAULT_BASELINE_FILE_NAME);
        self.directory.join(self.config.baseline_path.as_deref().unwrap_or(default_path))
    }

    /// Whether `file` is excluded from all checks.
    #[must_use]
    pub fn is_ignored(&self, file: &Path) -> bool {
        self.match_ignore_entries(file).any(|entry| entry.rules.is_none())
    }

    /// Returns the config with the rules disabled that `[[ignore]]` lists for `file`, and with the
    /// `[[roles]]` in effect that match it.
    #[must_use]
    pub fn resolve_for_file(&self, file: &Path) -> Config {
        let mut config = self.config.clone();
        for rule_id in self.match_ignore_entries(file).flat_map(|entry| &entry.rules).flatten() {
            config.disable_rule(rule_id.get_ref());
        }
        for (entry, matcher) in config.role_entries.iter_mut().zip(&self.role_matchers) {
            entry.paths.take_if(|_| self.is_match(matcher, file));
        }
        config
    }

    /// Calls `check` with all rules that apply to `file`, or returns an empty result if it is ignored.
    pub(super) fn check_unless_ignored(
        &self,
        file: &Path,
        check: impl FnOnce(&Oracle) -> CheckResult,
    ) -> CheckResult {
        if self.is_ignored(file) {
            return CheckResult::default();
        }
        self.resolve_for_file(file).run_check(Oracle::new(), check)
    }

    fn is_match(&self, matcher: &Gitignore, file: &Path) -> bool {
        let path = make_relative(file, &self.directory);
        path.is_relative() && matcher.matched_path_or_any_parents(path, false).is_ignore()
    }

    fn match_ignore_entries(&self, file: &Path) -> impl Iterator<Item = &IgnoreEntry> {
        let entries = self.config.ignore_entries.iter().zip(&self.ignore_matchers);
        entries.filter(move |(_, matcher)| self.is_match(matcher, file)).map(|(entry, _)| entry)
    }
}

fn compile_patterns(source: &Source, patterns: &[Spanned<String>]) -> Result<Gitignore, Error> {
    let mut builder = GitignoreBuilder::new("");
    for pattern in patterns {
        // `./a` means the `a` in the config's directory, which `.gitignore` syntax writes as `/a`.
        let text = pattern.get_ref();
        let text = if text.starts_with("./") { &text[1..] } else { text };
        builder.add_line(None, text).map_err(|error| source.create_error(pattern.span(), error))?;
    }
    builder.build().map_err(|error| source.create_error(0..0, error))
}
