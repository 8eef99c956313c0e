//! A sentence that keeps the text of a diagram apart from its own words.

use std::fmt;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::text_format::truncate_line;

/// A sentence that quotes labels. Each output format escapes the labels in its own way.
#[derive(Debug, Clone, PartialEq)]
pub struct Sentence {
    /// The generated words, with `{}` for each label.
    template: String,
    labels: Vec<String>,
}

impl Sentence {
    pub(crate) fn new(
        template: impl Into<String>,
        labels: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        Self { template: template.into(), labels: labels.into_iter().map_into().collect() }
    }

    pub(crate) fn from_words(words: impl Into<String>) -> Self {
        Self { template: words.into(), labels: Vec::new() }
    }

    /// The quoted labels, in order.
    #[must_use]
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Returns this sentence followed by `suffix`.
    pub(crate) fn concat(mut self, suffix: &Self) -> Self {
        self.template += &suffix.template;
        self.labels.extend_from_slice(&suffix.labels);
        self
    }

    /// Returns the text, with each label formatted by `quote_label`.
    pub(crate) fn format_with(&self, quote_label: impl Fn(&str) -> String) -> String {
        let labels = self.labels.iter().map(|label| quote_label(label));
        self.template.split("{}").map(String::from).interleave(labels).collect()
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.format_with(|label| format!("“{}”", truncate_line(label, usize::MAX))))
    }
}

impl Serialize for Sentence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
