//! Serialises an imported [`Map`] in the map language.
//!
//! It writes the fields that `map_builder` sets: the title, lines, sections, stations, edges and
//! process patterns.

use itertools::Itertools;

use crate::limits;
use crate::map::value::unquote;
use crate::map::{Map, SectionId, StationId};

const INDENT: &str = "    ";

/// The `process` directives are written in the order of `process_order`.
pub(super) fn write_source(map: &Map, process_order: &[StationId]) -> Result<String, String> {
    check_limit(
        map.stations.len() + 2 * map.edges.len(),
        limits::MAX_NODE_REFERENCES,
        "node references",
    )?;
    let mut output = Vec::new();
    output.extend(map.options.title.iter().map(|title| format!("%%metro title: {title}")));
    for line in &map.lines {
        // The parser strips one enclosing pair of quotes.
        let quote = if unquote(&line.name) == line.name { "" } else { "\"" };
        let (id, name) = (&line.id, &line.name);
        let color = line.color.as_ref().map(|color| format!(" | {color}")).unwrap_or_default();
        output.push(format!("%%metro line: {id} | {quote}{name}{quote}{color}"));
    }
    output.push("\ngraph LR".into());
    write_declarations(map, &mut output);
    for edges in map.edges.chunk_by(|a, b| a.line == b.line) {
        output.push(String::new());
        output.extend(edges.iter().map(|edge| {
            format!("{INDENT}{} -->|{}| {}", map[edge.from].id, map[edge.line].id, map[edge.to].id)
        }));
    }
    output.push(String::new());
    for station in process_order.iter().map(|&station| &map[station]) {
        for pattern in &station.processes {
            output.push(format!("%%metro process: {} | {pattern}", station.id));
        }
    }
    let source = output.join("\n") + "\n";
    check_limit(source.len(), limits::MAX_FILE_BYTES, "bytes")?;
    Ok(source)
}

fn check_limit(count: usize, limit: usize, unit: &str) -> Result<(), String> {
    if count <= limit {
        return Ok(());
    }
    Err(format!("the map source would have {count} {unit}; the limit is {limit}"))
}

/// Writes the stations inside their `subgraph` blocks. The stations must be in preorder.
fn write_declarations(map: &Map, output: &mut Vec<String>) {
    let mut open_sections: Vec<SectionId> = Vec::new();
    // The final `None` closes the blocks that are still open.
    for station in map.stations.iter().map(Some).chain([None]) {
        let mut path = map.ancestors(station.and_then(|station| station.section)).collect_vec();
        path.reverse();
        while !path.starts_with(&open_sections) {
            output.push(format!("{}end", INDENT.repeat(open_sections.len())));
            open_sections.pop();
        }
        for &section in &path[open_sections.len()..] {
            open_sections.push(section);
            let (indent, title) =
                (INDENT.repeat(open_sections.len()), encode_label(&map[section].name));
            output.push(format!("{indent}subgraph {} [{title}]", map[section].id));
        }
        if let Some(station) = station {
            let indent = INDENT.repeat(path.len() + 1);
            output.push(format!("{indent}{}[{}]", station.id, encode_label(&station.label)));
        }
    }
}

/// Quotes `label`, and escapes it if the parser could interpret any part of it as markup.
fn encode_label(label: &str) -> String {
    if label.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return label.into();
    }
    if !label.contains(['"', '<', '\\', '`', ';', '\n']) && !label.contains(":fa-") {
        return format!("\"{label}\"");
    }
    let mut escaped = label.chars().map(|c| match c {
        '"' => "#quot;".into(),
        '\n' => "<br>".into(),
        '<' | '\\' | '`' | '#' | '&' | ':' => format!("#{};", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.join(""))
}
