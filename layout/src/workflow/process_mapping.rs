//! Compares a map's `process` patterns with a pipeline's process names.

use fancy_regex::{BytesMode, Regex, RegexBuilder};
use itertools::Itertools;

use crate::map::Map;

/// The result of matching a map's `process` patterns against a pipeline's processes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ProcessMapping {
    /// The number of processes that match a station.
    pub mapped_count: usize,
    /// Processes that match neither a station nor an ignore pattern.
    pub unmatched_processes: Vec<String>,
    /// `(station id, pattern)` for each pattern that matches no process.
    pub stale_patterns: Vec<(String, String)>,
    /// `(process, station ids)` for each process that matches more than one station.
    pub ambiguous_processes: Vec<(String, Vec<String>)>,
    /// Visible stations that have no pattern. They are not an error.
    pub unmapped_stations: Vec<String>,
}

impl ProcessMapping {
    /// Matches each process's name, full or short, against each station's patterns.
    ///
    /// ```
    /// use railcheck_layout::{ProcessMapping, parse};
    ///
    /// let map = parse("%%metro process: align | STAR|BWA\nalign").map.unwrap();
    /// let mapping = ProcessMapping::new(&map, &["RNA:STAR".into(), "RNA:TRIM".into()], &[])?;
    /// assert_eq!(mapping.unmatched_processes, ["RNA:TRIM"]);
    /// # Ok::<(), String>(())
    /// ```
    ///
    /// # Errors
    /// If a pattern is not a valid regex, or exceeds the backtracking limit.
    pub fn new(
        map: &Map,
        processes: &[String],
        ignore_patterns: &[String],
    ) -> Result<Self, String> {
        let processes = processes.iter().sorted().dedup().collect_vec();
        let find_matches = |pattern: &str| {
            let mut builder = RegexBuilder::new(pattern);
            let regex = builder.case_insensitive(true).bytes_mode(BytesMode::Ascii).build();
            let matches = regex.and_then(|regex| match_processes(&regex, &processes));
            matches.map_err(|error| format!("cannot use the regex `{pattern}`: {error}"))
        };
        let mut mapping = Self::default();
        let mut stations_by_process = vec![Vec::new(); processes.len()];
        for station in map.stations.iter().sorted_by_key(|station| &station.id) {
            let patterns = map.resolve_process_patterns(station);
            if patterns.is_empty() && !station.hidden {
                mapping.unmapped_stations.push(station.id.clone());
            }
            for pattern in patterns {
                let matches = find_matches(&pattern)?;
                for &process in &matches {
                    stations_by_process[process].push(station.id.clone());
                }
                mapping
                    .stale_patterns
                    .extend(matches.is_empty().then(|| (station.id.clone(), pattern)));
            }
        }
        let ignored: std::collections::HashSet<_> = ignore_patterns
            .iter()
            .map(|pattern| find_matches(pattern))
            .flatten_ok()
            .try_collect()?;
        for (index, (process, mut stations)) in
            processes.iter().zip(stations_by_process).enumerate()
        {
            stations.dedup();
            mapping.mapped_count += usize::from(!stations.is_empty());
            match stations.len() {
                0 if !ignored.contains(&index) => {
                    mapping.unmatched_processes.push((*process).clone());
                }
                0 | 1 => {}
                _ => mapping.ambiguous_processes.push(((*process).clone(), stations)),
            }
        }
        Ok(mapping)
    }

    /// Whether each process matches exactly one station, and each pattern matches a process.
    #[must_use]
    pub fn is_consistent(&self) -> bool {
        self.unmatched_processes.is_empty()
            && self.stale_patterns.is_empty()
            && self.ambiguous_processes.is_empty()
    }
}

/// Returns the indices of the processes whose full name matches `regex` or, if there is none, whose
/// short name does.
fn match_processes(regex: &Regex, processes: &[&String]) -> Result<Vec<usize>, fancy_regex::Error> {
    let match_by = |select_name: fn(&str) -> &str| {
        let matches: Vec<_> = processes
            .iter()
            .map(|full_name| regex.is_match(select_name(full_name)))
            .try_collect()?;
        Ok(matches.into_iter().positions(|is_match| is_match).collect_vec())
    };
    match match_by(|full_name| full_name) {
        Ok(matches) if matches.is_empty() => {
            match_by(|full_name| full_name.rsplit(':').next().unwrap_or(full_name))
        }
        result => result,
    }
}
