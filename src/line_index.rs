//! Finds the line of a diagram's source that mentions an element.

use std::collections::HashMap;

/// The number of lines that are compared for one name, which bounds the time for a frequent word.
const MAX_CANDIDATE_LINES: usize = 256;

/// The ascending 0-based lines on which each word of a text occurs.
pub(crate) struct LineIndex<'a>(HashMap<&'a str, Vec<usize>>);

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lines_by_word: HashMap<_, Vec<_>> = HashMap::new();
        for (line_index, line) in text.lines().enumerate() {
            for word in split_words(line) {
                lines_by_word.entry(word).or_default().push(line_index);
            }
        }
        Self(lines_by_word)
    }

    /// Returns the first line that has the last known word of `name` and the most of its other
    /// words. A name such as `group.a->group.b` ends with its most specific word.
    pub fn find_line(&self, name: &str) -> Option<usize> {
        let line_lists: Vec<_> = split_words(name).filter_map(|word| self.0.get(word)).collect();
        let count_missing_words = |line: &usize| {
            line_lists.iter().filter(|lines| lines.binary_search(line).is_err()).count()
        };
        line_lists.last()?.iter().copied().take(MAX_CANDIDATE_LINES).min_by_key(count_missing_words)
    }
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn name_is_found_as_whole_words() {
        let index = LineIndex::new("zone: {\n  api_v2\n  db\n  api -> cache\n  api -> db\n}");
        let lines =
            ["zone.db", "api", "zone.api->zone.db", "shape"].map(|name| index.find_line(name));
        assert_eq!(lines, [Some(2), Some(3), Some(4), None]);
    }
}
