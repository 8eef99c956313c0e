//! "Did you mean" suggestions for misspelt names.

/// One edit is allowed for this many characters of the input, and at least one in all.
const CHARS_PER_EDIT: usize = 3;
/// The largest edit distance that counts as a typo.
const MAX_EDIT_DISTANCE: usize = 3;
/// Longer candidates are ignored, because edit distance is quadratic in the length.
const MAX_CANDIDATE_BYTES: usize = 64;
/// The number of candidates that are compared with one input.
const MAX_CANDIDATE_COUNT: usize = 10_000;

/// Returns ``did you mean `candidate`?`` if `name` is a plausible typo of one of `candidates`, by
/// case-insensitive optimal string alignment distance.
pub fn suggest_correction<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let name = name.to_lowercase();
    let max_distance = (name.chars().count() / CHARS_PER_EDIT).clamp(1, MAX_EDIT_DISTANCE);
    let has_similar_length = |candidate: &&str| {
        candidate.len() <= MAX_CANDIDATE_BYTES
            && candidate.len().abs_diff(name.len()) <= max_distance
    };
    (candidates.into_iter().filter(has_similar_length).take(MAX_CANDIDATE_COUNT))
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .min()
        .filter(|&(distance, _)| distance <= max_distance)
        .map(|(_, candidate)| format!("did you mean `{candidate}`?"))
}

/// Returns the candidate with the highest Jaro-Winkler similarity to `name`, however low, or `""`
/// if there is none. For fixed lists such as rule ids, where a prefix is a likely input.
#[must_use]
pub fn find_closest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> &'a str {
    let similarity = |candidate| strsim::jaro_winkler(name, candidate);
    candidates
        .into_iter()
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CANDIDATES: [&str; 2] = ["section-gap", "node-overlap"];

    #[test]
    fn correction_is_limited_by_edit_distance() {
        let suggestion = suggest_correction("Secton-gpa", CANDIDATES);
        assert_eq!(suggestion.as_deref(), Some("did you mean `section-gap`?"));
        assert_eq!(suggest_correction("node", CANDIDATES), None);
    }

    #[test]
    fn closest_name_matches_a_prefix() {
        assert_eq!(find_closest_name("node", CANDIDATES), "node-overlap");
    }
}
