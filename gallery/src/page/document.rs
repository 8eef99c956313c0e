//! Renders a page from its templates, and writes its files.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use serde::Serialize;

use super::card::Card;
use crate::error::Error;
use crate::files;

pub(crate) const FILE_NAME: &str = "index.html";

/// A review with more bytes or more entries than this loads each entry from a separate script. A
/// page on `file://` can load scripts, but cannot fetch other files.
const MAX_INLINE_BYTES: usize = 20 << 20;
const MAX_INLINE_ENTRIES: usize = 300;

/// The statement of `page.js` that is replaced by the module that it imports.
const STAGE_IMPORT: &str = r#"import { clamp, parseNumbers, queryAll, Stage } from "./stage.js";"#;

const SCRIPT_DIRECTORY: &str = "railcheck-entries";
/// The prefix of an entry's script, which also identifies the file as generated.
const SCRIPT_SIGNATURE: &str = "document.currentScript.dataset.railcheckEntry = ";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Page {
    Build,
    Diff,
}

#[derive(Serialize)]
pub(crate) struct PageHeader<'a> {
    pub title: &'a str,
    pub totals: String,
    /// What the comparison left out.
    pub omissions: Vec<String>,
}

/// The files of a page.
pub(crate) struct RenderedPage {
    html: String,
    /// The body of each entry of a large review.
    external_bodies: Vec<String>,
}

impl Page {
    pub fn generator_name(self) -> &'static str {
        match self {
            Self::Build => "railcheck gallery build",
            Self::Diff => "railcheck gallery diff",
        }
    }

    /// Returns whether `directory` contains a page of this kind.
    pub fn exists_in(self, directory: &Path) -> bool {
        files::has_signature(&directory.join(FILE_NAME), self.generator_name())
    }

    pub fn render<Details: Serialize + Sync>(
        self,
        header: &PageHeader,
        cards: &[Card<Details>],
    ) -> Result<RenderedPage, Error> {
        self.render_templates(header, cards)
            .map_err(|error| Error::invalid_input(Path::new(FILE_NAME), error))
    }

    fn render_templates<Details: Serialize + Sync>(
        self,
        header: &PageHeader,
        cards: &[Card<Details>],
    ) -> Result<RenderedPage, minijinja::Error> {
        let mut templates = Environment::new();
        templates.add_template("macros.html", include_str!("macros.html"))?;
        let body_source = match self {
            Self::Build => include_str!("build.html"),
            Self::Diff => include_str!("diff.html"),
        };
        templates.add_template("body.html", body_source)?;
        templates.add_filter("anchor", |name: &str| format!("e-{}", encode_url(name)));
        let render_body = |card: &Card<Details>| {
            let values = context!(card => Serde(&card.details), size => Serde(card.size));
            templates.get_template("body.html")?.render(values)
        };
        let mut bodies: Vec<_> = cards.par_iter().map(render_body).collect::<Result<_, _>>()?;
        let is_large = self == Self::Diff
            && (cards.len() > MAX_INLINE_ENTRIES
                || bodies.iter().map(String::len).sum::<usize>() > MAX_INLINE_BYTES);

        let section_titles = cards.iter().map(|card| card.section).unique().collect_vec();
        let entries = cards.iter().zip(&mut bodies).enumerate().map(|(index, (card, body))| {
            let entry = if is_large {
                context!(card => Serde(card), script => format_script_name(index))
            } else {
                context!(card => Serde(card), body => Value::from_safe_string(std::mem::take(body)))
            };
            (card.section, entry)
        });
        let mut entries = entries.into_group_map();
        let build_section = |title| context!(title, entries => entries.remove(title));
        let values = context! {
            header => Serde(header),
            generator => self.generator_name(),
            is_diff => self == Self::Diff,
            entry_count => cards.len(),
            sections => section_titles.into_iter().map(build_section).collect_vec(),
            style => include_str!("page.css"),
            script => include_str!("page.js").replace(STAGE_IMPORT, include_str!("stage.js")),
        };
        let html = templates.render_named_str(FILE_NAME, include_str!("page.html"), values)?;
        Ok(RenderedPage { html, external_bodies: if is_large { bodies } else { Vec::new() } })
    }
}

fn format_script_name(index: usize) -> String {
    format!("{SCRIPT_DIRECTORY}/{index}.js")
}

impl RenderedPage {
    pub fn write(self, directory: &Path) -> Result<(), Error> {
        remove_entry_scripts(directory)?;
        for (index, body) in self.external_bodies.into_iter().enumerate() {
            let path = directory.join(format_script_name(index));
            files::ensure_overwritable(&path, SCRIPT_SIGNATURE)?;
            files::write(
                &path,
                format!("{SCRIPT_SIGNATURE}{};\n", serde_json::Value::String(body)),
            )?;
        }
        files::write(&directory.join(FILE_NAME), self.html)
    }
}

/// Removes the entry scripts of a previous large review in `directory`.
pub(crate) fn remove_entry_scripts(directory: &Path) -> Result<(), Error> {
    let directory = directory.join(SCRIPT_DIRECTORY);
    for entry in fs::read_dir(&directory).into_iter().flatten().flatten() {
        if files::has_signature(&entry.path(), SCRIPT_SIGNATURE) {
            files::remove(&entry.path())?;
        }
    }
    // This fails if the directory is missing or contains other files.
    let _ = fs::remove_dir(directory);
    Ok(())
}

pub(crate) fn encode_url(name: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(name, RESERVED).to_string()
}
