//! Resolution of gallery.toml and of path arguments to named entries.

use railcheck_gallery::{Error, GalleryConfig, GalleryEntry};

use crate::TestDirectory;

const CONFIG: &str = r#"version = 1

[[group]]
title = "All"
maps = ["maps/**/*.mmd", "maps/a.mmd"]

[[group]]
title = "Wide"
maps = ["maps/a.mmd"]
folder = "wide"
options = { x_spacing = 90, inactive_lines = ["p", "q"], mode = "light" }

[titles]
"wide/a.svg" = "Wide spacing"
"#;

fn create_maps() -> TestDirectory {
    TestDirectory::with_files(&[
        ("maps/a.mmd", ""),
        ("maps/deep/b.v2.mmd", ""),
        ("other/a.mmd", ""),
        ("other/c.txt", ""),
    ])
}

fn read_entries(
    directory: &TestDirectory,
    config: impl AsRef<[u8]>,
) -> Result<Vec<GalleryEntry>, Error> {
    std::fs::write(directory.join("list.toml"), config).unwrap();
    GalleryConfig::read(&directory.join("list.toml"), directory.join(""))?.resolve_entries()
}

fn list_names(entries: &[GalleryEntry]) -> Vec<&str> {
    entries.iter().map(|entry| entry.name.as_str()).collect()
}

#[test]
fn config_sets_names_groups_titles_and_options() {
    let entries = read_entries(&create_maps(), CONFIG).unwrap();
    assert_eq!(list_names(&entries), ["a.svg", "deep/b.v2.svg", "wide/a.svg"]);
    let wide = &entries[2];
    assert_eq!((wide.group.as_str(), wide.title.as_str()), ("Wide", "Wide spacing"));
    assert_eq!(wide.options.values().collect::<Vec<_>>(), ["p,q", "light", "90"]);
}

#[test]
fn byte_order_mark_and_crlf_are_ignored() {
    let directory = create_maps();
    let windows_text = format!("\u{feff}{}", CONFIG.replace('\n', "\r\n"));
    assert_eq!(
        read_entries(&directory, windows_text).unwrap(),
        read_entries(&directory, CONFIG).unwrap()
    );
}

#[rstest::rstest]
#[case("folder = ", "fodler = ", "list.toml:10:1: unknown field `fodler`")]
#[case("version = 1", "version = 2", "version 2 is not supported")]
#[case(
    "folder = \"wide\"",
    "",
    "would both be written to a.svg; give one of their groups a `folder`"
)]
#[case("[\"maps/a.mmd\"]", "[\"map/*.mmd\"]", "group `Wide`: no map matches map/*.mmd")]
#[case(", \"maps/a.mmd\"]", ", \"maps/z.mmd\"]", "group `All`: no map matches maps/z.mmd")]
#[case("\"wide/a.svg\"", "\"z.svg\"", "no entry is named `z.svg`")]
fn invalid_config_is_rejected(#[case] from: &str, #[case] to: &str, #[case] message: &str) {
    let error = read_entries(&create_maps(), CONFIG.replace(from, to)).unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn truncated_config_is_parsed_or_rejected() {
    let directory = create_maps();
    let successes = (0..=CONFIG.len())
        .map(|end| read_entries(&directory, &CONFIG[..end]).is_ok())
        .collect::<Vec<_>>();
    assert_eq!(successes.len(), CONFIG.len() + 1);
    assert!(successes.contains(&false) && successes[CONFIG.len()]);
}

#[test]
fn maps_with_equal_names_use_their_full_paths() {
    let directory = create_maps();
    let entries = GalleryEntry::from_paths(&[
        directory.join("maps"),
        directory.join("other"),
        directory.join("maps/a.mmd"),
    ])
    .unwrap();
    let [first, second, third] = list_names(&entries)[..] else { panic!("{entries:?}") };
    assert!(first.ends_with("/maps/a.svg") && third.ends_with("/other/a.svg"));
    assert_eq!(second, "deep/b.v2.svg");
}
