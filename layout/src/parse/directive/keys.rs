//! The directive keys, and the syntax of their values.

use crate::map::Options;

/// The value syntax of each directive that is not a plain option.
pub(super) const VALUE_SYNTAX: &[(&str, &str)] = &[
    ("line", "ID | NAME [| COLOUR] [| STYLE] [| inactive]"),
    ("line_spread", "MODE [| SECTION, ...]"),
    ("legend_combo", "LINE, LINE, ... | LABEL"),
    ("marker_legend", "SHAPE, FILL | CAPTION"),
    ("group", "LABEL | STATION, ... [| above or below]"),
    ("file", "STATION | TYPE, ... [| CAPTION [| banner]]"),
    ("files", "STATION | TYPE, ... [| CAPTION [| banner]]"),
    ("dir", "STATION | TYPE, ... [| CAPTION]"),
    ("marker", "STATION | SHAPE, FILL"),
    ("off_track", "STATION, ..."),
    ("interchange", "STATION | LINE, ... | LINE, ... [| ...]"),
    ("process", "STATION | REGEX"),
    ("text", "ID | X,Y[,WIDTH] [OPTION ...] | TEXT"),
    ("output", "PATH, ... [| KEY=VALUE ...]"),
    ("edits", "PAYLOAD"),
    ("direction", "LR, RL, TB or BT"),
    ("entry", "SIDE | LINE, ..."),
    ("exit", "SIDE | LINE, ..."),
    ("number", "NUMBER"),
    ("grid", "SECTION, ... | COLUMN,ROW[,ROWS[,COLUMNS]]"),
];

pub(super) fn iter_keys<'a>() -> impl Iterator<Item = &'a str> {
    VALUE_SYNTAX.iter().map(|&(key, _)| key).chain(Options::KEYS.iter().copied())
}

pub(super) fn normalise_key(key: &str) -> String {
    key.to_ascii_lowercase().replace('-', "_")
}

pub(crate) fn is_known_key(key: &str) -> bool {
    let key = normalise_key(key);
    iter_keys().any(|candidate| candidate == key)
}
