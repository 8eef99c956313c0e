//! Reads `gallery.toml`, and resolves its globs or a list of paths to named gallery entries.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use crate::Error;
use crate::files::{self, IgnoredFiles, to_entry_name};

/// One SVG of a gallery.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct GalleryEntry {
    /// The path of the SVG relative to the gallery, such as `light/rnaseq.svg`.
    pub name: String,
    /// The path of the source map.
    pub map: PathBuf,
    /// The caption, which may be empty.
    pub title: String,
    /// The title of the page section that contains the entry.
    pub group: String,
    /// Render options by name.
    pub options: BTreeMap<String, String>,
}

/// The gallery configuration, as read from `gallery/gallery.toml`.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GalleryConfig {
    version: Option<u32>,
    /// A shell command that builds one side of a comparison into `$RAILCHECK_OUT`.
    pub build: Option<String>,
    #[serde(default, rename = "group")]
    groups: Vec<Group>,
    #[serde(default)]
    titles: BTreeMap<String, String>,
    #[serde(skip)]
    path: PathBuf,
    /// The base directory of the globs, relative to the working directory.
    #[serde(skip)]
    pub base_directory: PathBuf,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    title: String,
    maps: Vec<String>,
    #[serde(default, rename = "folder")]
    output_directory: PathBuf,
    #[serde(default)]
    options: BTreeMap<String, toml::Value>,
}

impl GalleryConfig {
    /// Reads the nearest `gallery/gallery.toml` in or above the working directory, up to the
    /// repository root. If there is none, the result selects every map under the working directory.
    ///
    /// # Errors
    /// If a configuration file exists and cannot be read.
    pub fn find_nearest() -> Result<Self, Error> {
        let working_directory = std::env::current_dir().map_err(Error::from_io(Path::new(".")))?;
        let mut root = PathBuf::new();
        for directory in working_directory.ancestors() {
            let path = root.join("gallery/gallery.toml");
            if path.is_file() {
                return Self::read(&path, root);
            }
            if directory.join(".git").exists() {
                break;
            }
            root.push("..");
        }
        Ok(Self::default())
    }

    /// Reads the configuration at `path`, whose globs are relative to `root`.
    ///
    /// # Errors
    /// If the file cannot be read or parsed, or has an unsupported version.
    pub fn read(path: &Path, root: PathBuf) -> Result<Self, Error> {
        let text = fs::read_to_string(path).map_err(Error::from_io(path))?;
        let config: Self = toml::from_str(&text).map_err(|error| {
            let prefix = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            let line = prefix.matches('\n').count() + 1;
            let column = prefix.chars().rev().take_while(|&c| c != '\n').count() + 1;
            let location = format!("{}:{line}:{column}", path.display());
            Error::Input { location, message: error.message().to_owned() }
        })?;
        match config.version {
            None | Some(1) => Ok(Self { path: path.to_owned(), base_directory: root, ..config }),
            Some(other) => Err(Error::invalid_input(
                path,
                format!("version {other} is not supported; expected 1"),
            )),
        }
    }

    /// Expands the groups to entries, in declaration order.
    ///
    /// # Errors
    /// If a glob matches no map, two entries have the same name, or a key of `titles` matches no
    /// entry.
    pub fn resolve_entries(&self) -> Result<Vec<GalleryEntry>, Error> {
        let mut entries = if self.groups.is_empty() {
            GalleryEntry::from_paths(&[self.base_directory.join(".")])?
        } else {
            self.groups.iter().map(|group| self.expand_group(group)).flatten_ok().try_collect()?
        };
        reject_duplicate_names(&entries, "give one of their groups a `folder`")?;
        for (name, title) in &self.titles {
            let entry = entries.iter_mut().find(|entry| entry.name == *name);
            let unknown_name_error = || {
                Error::invalid_input(&self.path, format!("`titles`: no entry is named `{name}`"))
            };
            entry.ok_or_else(unknown_name_error)?.title.clone_from(title);
        }
        Ok(entries)
    }

    fn expand_group(&self, group: &Group) -> Result<Vec<GalleryEntry>, Error> {
        let to_group_error = |cause: &dyn std::fmt::Display| {
            Error::invalid_input(&self.path, format!("group `{}`: {cause}", group.title))
        };
        let options: BTreeMap<_, _> = group
            .options
            .iter()
            .map(|(key, value)| (key.clone(), format_option_value(value)))
            .collect();
        let root = PathBuf::from(glob::Pattern::escape(&self.base_directory.to_string_lossy()));
        let mut entries = Vec::new();
        for pattern in &group.maps {
            let pattern = Path::new(pattern);
            // An entry's name is the map's path from the first wildcard component onwards.
            let is_literal = |component: &&std::ffi::OsStr| {
                !component.to_string_lossy().contains(['*', '?', '['])
            };
            let literal_prefix = self.base_directory.join(
                pattern
                    .parent()
                    .unwrap_or(pattern)
                    .iter()
                    .take_while(is_literal)
                    .collect::<PathBuf>(),
            );
            let prefix_length = Path::new(&to_entry_name(&literal_prefix)).iter().count();
            let matches = glob::glob(&root.join(pattern).to_string_lossy())
                .map_err(|cause| to_group_error(&cause))?;
            let maps: Vec<_> = matches.try_collect().map_err(|cause| to_group_error(&cause))?;
            if maps.is_empty() {
                return Err(to_group_error(&format!("no map matches {}", pattern.display())));
            }
            for map in maps {
                let relative_path: PathBuf =
                    Path::new(&to_entry_name(&map)).iter().skip(prefix_length).collect();
                entries.push(GalleryEntry {
                    options: options.clone(),
                    ..GalleryEntry::new(
                        map,
                        &group.output_directory.join(relative_path),
                        &group.title,
                    )
                });
            }
        }
        Ok(entries.into_iter().unique_by(|entry| entry.map.clone()).collect())
    }
}

impl GalleryEntry {
    fn new(map: PathBuf, name: &Path, group: &str) -> Self {
        Self {
            name: to_entry_name(&name.with_extension("svg")),
            map,
            group: group.into(),
            ..Self::default()
        }
    }

    /// Creates entries for map files and directories of maps. An entry's name is the map's path
    /// relative to its directory argument or, if that name is not unique, its full path.
    ///
    /// # Errors
    /// If a path does not exist, or a directory contains no map.
    pub fn from_paths(paths: &[PathBuf]) -> Result<Vec<Self>, Error> {
        let mut entries = Vec::new();
        for path in paths {
            let (directory, maps) = if fs::metadata(path).map_err(Error::from_io(path))?.is_dir() {
                (path.as_path(), files::find_files(path, &["mmd"], IgnoredFiles::Exclude)?)
            } else {
                (path.parent().unwrap_or(path), Vec::from_iter(path.file_name().map(PathBuf::from)))
            };
            if maps.is_empty() {
                return Err(Error::NoMap(path.clone()));
            }
            for name in maps {
                let map = directory.join(&name);
                let map = map.strip_prefix(".").unwrap_or(&map).to_owned();
                let group = map.parent().and_then(Path::file_name).unwrap_or("Maps".as_ref());
                entries.push(Self::new(map.clone(), &name, &group.to_string_lossy()));
            }
        }
        entries = entries.into_iter().unique_by(|entry| entry.map.clone()).collect();
        let name_counts = entries.iter().counts_by(|entry| entry.name.clone());
        for entry in entries.iter_mut().filter(|entry| name_counts[&entry.name] > 1) {
            entry.name = to_entry_name(&entry.map.with_extension("svg"));
        }
        reject_duplicate_names(&entries, "rename one")?;
        Ok(entries)
    }
}

fn reject_duplicate_names(entries: &[GalleryEntry], hint: &str) -> Result<(), Error> {
    let mut maps_by_name = BTreeMap::new();
    for GalleryEntry { name, map, .. } in entries {
        if let Some(other) = maps_by_name.insert(name, map) {
            let message =
                format!("this map and {} would both be written to {name}; {hint}", other.display());
            return Err(Error::invalid_input(map, message));
        }
    }
    Ok(())
}

/// Formats `value` as a command-line option value.
fn format_option_value(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Array(items) => items.iter().map(format_option_value).join(","),
        other => other.to_string(),
    }
}
