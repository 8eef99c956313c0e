//! The content of `railcheck.toml`: severities, tolerances, limits and ignore entries.

use std::collections::BTreeMap;
use std::path::PathBuf;

use railcheck_oracle::diagram::suggest::find_closest_name;
use railcheck_oracle::diagram::{Diagram, Severity};
use railcheck_oracle::import::json::{FormatVersion, append_suggestion};
use railcheck_oracle::import::svg::ReadOptions;
use railcheck_oracle::metrics::{Limit, MetricLimits, compute_metrics};
use railcheck_oracle::{CheckResult, Oracle, RULES, Tolerances, Violation};
use serde::Deserialize;
use toml::Spanned;

use crate::gallery_settings::GallerySettings;
use crate::role_entry::RoleEntry;
use crate::{Error, Source};

/// The ids that a config accepts besides those of the registry.
const RUN_LEVEL_RULE_IDS: [&str; 2] = [Violation::METRIC_LIMIT_RULE, Violation::RENDER_FAILED_RULE];

/// A parsed `railcheck.toml`.
///
/// [`Config::run_check`] applies `[rules]` and `[tolerances]`. `baseline` and `[[ignore]]` refer to
/// files, so the caller that reads the files applies them, as the command line does.
#[derive(Debug, Clone, Default)]
pub struct Config {
    /// The baseline's path, relative to the config's directory.
    pub baseline_path: Option<PathBuf>,
    /// The `[[ignore]]` tables.
    pub ignore_entries: Vec<IgnoreEntry>,
    /// The `[[roles]]` tables. One with `paths` has no effect until a caller that has matched them
    /// sets them to `None`.
    pub role_entries: Vec<RoleEntry>,
    /// The `[gallery]` table.
    pub gallery: GallerySettings,
    rule_levels: BTreeMap<String, RuleLevel>,
    tolerances: Tolerances,
    limits: MetricLimits,
    /// The rules that have a severity, or a configured tolerance that no other rule uses.
    configured_rules: Vec<String>,
}

/// One `[[ignore]]` table. Each value has its byte range in the config's text.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IgnoreEntry {
    /// Patterns in `.gitignore` syntax, relative to the config's directory.
    pub paths: Vec<Spanned<String>>,
    /// The ids of the rules to disable for matching files; `None` excludes the files entirely.
    pub rules: Option<Vec<Spanned<String>>>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct RawConfig {
    #[serde(rename = "version")]
    _version: FormatVersion,
    baseline: Option<PathBuf>,
    rules: BTreeMap<Spanned<String>, RuleLevel>,
    tolerances: BTreeMap<Spanned<String>, f64>,
    roles: Vec<RoleEntry>,
    limits: BTreeMap<Spanned<String>, Limit>,
    ignore: Vec<IgnoreEntry>,
    gallery: GallerySettings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RuleLevel {
    Off,
    Warning,
    Error,
}

impl Config {
    /// Parses and validates a config.
    ///
    /// # Errors
    /// If `source` is not TOML, or has an unknown key, rule or tolerance, or an invalid value.
    pub fn parse(source: &Source) -> Result<Self, Error> {
        let raw: RawConfig = toml::from_str(&source.text).map_err(|error| {
            source
                .create_error(error.span().unwrap_or_default(), append_suggestion(error.message()))
        })?;
        let mut config = Self {
            baseline_path: raw.baseline,
            ignore_entries: raw.ignore,
            gallery: raw.gallery,
            ..Self::default()
        };
        for (rule_id, level) in raw.rules {
            validate_rule_id(source, &rule_id)?;
            config.configured_rules.push(rule_id.get_ref().clone());
            config.rule_levels.insert(rule_id.into_inner(), level);
        }
        for (name, value) in raw.tolerances {
            let result = config.tolerances.set(name.get_ref(), value);
            result.map_err(|error| source.create_error(name.span(), error))?;
            let field_name = name.get_ref().replace('-', "_");
            let tolerance = Tolerances::ALL.iter().find(|tolerance| tolerance.name == field_name);
            if let Some(&[rule_id]) = tolerance.map(|tolerance| tolerance.rules) {
                config.configured_rules.push(rule_id.into());
            }
        }
        for (name, limit) in raw.limits {
            let result = config.limits.set(name.get_ref(), limit);
            result.map_err(|error| source.create_error(name.span(), error))?;
        }
        for rule_id in config.ignore_entries.iter().flat_map(|entry| &entry.rules).flatten() {
            validate_rule_id(source, rule_id)?;
        }
        raw.roles.iter().try_for_each(|entry| entry.validate_selectors(source))?;
        Ok(Self { role_entries: raw.roles, ..config })
    }

    /// Returns the options of the SVG reader: the selectors of the `[[roles]]` without `paths`.
    #[must_use]
    pub fn build_read_options(&self) -> ReadOptions {
        let entries = self.role_entries.iter().filter(|entry| entry.paths.is_none());
        entries.fold(ReadOptions::default(), |options, entry| entry.add_selectors(options))
    }

    /// Prevents the rule `rule_id` from running.
    pub fn disable_rule(&mut self, rule_id: &str) {
        self.rule_levels.insert(rule_id.into(), RuleLevel::Off);
    }

    fn is_disabled(&self, rule_id: &str) -> bool {
        self.rule_levels.get(rule_id) == Some(&RuleLevel::Off)
    }

    /// Calls `check` with the enabled rules of `oracle` and the configured tolerances, then applies
    /// the configured severities to the result.
    pub fn run_check(
        &self,
        oracle: Oracle,
        check: impl FnOnce(&Oracle) -> CheckResult,
    ) -> CheckResult {
        let oracle = oracle.with_tolerances(self.tolerances.clone());
        let oracle = self.configured_rules.iter().map(String::as_str).fold(oracle, Oracle::enable);
        let mut result = check(&oracle.retain(|rule| !self.is_disabled(rule.id)));
        self.apply_rule_levels(&mut result);
        result
    }

    /// Sets the configured severities, and removes the violations of disabled run-level rules.
    pub(crate) fn apply_rule_levels(&self, result: &mut CheckResult) {
        result.retain(|violation| {
            !RUN_LEVEL_RULE_IDS.contains(&violation.rule) || !self.is_disabled(violation.rule)
        });
        for violation in &mut result.violations {
            violation.severity = match self.rule_levels.get(violation.rule) {
                Some(RuleLevel::Warning) => Severity::Warning,
                Some(RuleLevel::Error) => Severity::Error,
                Some(RuleLevel::Off) | None => continue,
            };
            for occurrence in &mut violation.occurrences {
                occurrence.severity = violation.severity;
            }
        }
    }

    /// Checks the metrics of `diagram` against `[limits]`, if there are any.
    pub(crate) fn check_limits(&self, diagram: &Diagram) -> Option<CheckResult> {
        let is_enabled = !self.limits.is_empty() && !self.is_disabled(Violation::METRIC_LIMIT_RULE);
        is_enabled.then(|| self.limits.check(&compute_metrics(diagram)))
    }
}

fn validate_rule_id(source: &Source, rule_id: &Spanned<String>) -> Result<(), Error> {
    let (span, rule_id) = (rule_id.span(), rule_id.get_ref());
    let closest_id =
        find_closest_name(rule_id, RULES.iter().map(|rule| rule.id).chain(RUN_LEVEL_RULE_IDS));
    if closest_id == rule_id {
        return Ok(());
    }
    Err(source
        .create_error(span, format!("unknown rule `{rule_id}`; did you mean `{closest_id}`?")))
}
