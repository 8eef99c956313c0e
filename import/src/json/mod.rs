//! Layout JSON in the railcheck, ELK, Graphviz, dagre and React Flow formats. Each is converted
//! to a railcheck document, which is then validated and converted to a [`Diagram`].

mod dagre;
mod document;
mod elk;
mod encoding;
mod error;
#[cfg(feature = "fonts")]
mod graphviz;
mod nullable;
mod react_flow;
mod read;
mod write;

use serde::Deserialize;
use serde_json::Value;

pub use encoding::{FormatVersion, JsonRect, format_json, parse_json, round_to_thousandth};
pub use error::{JsonError, append_suggestion};
pub use write::write_layout;

use document::Document;
use railcheck_diagram::{Diagram, DiagramKind};

/// The JSON Schema of the format that [`write_layout`] writes.
pub const LAYOUT_SCHEMA: &str = include_str!("../../schema/layout-1.schema.json");

/// Reads a layout in the railcheck, ELK, Graphviz `-Tjson`, dagre or React Flow format. Returns
/// `None` for other JSON, and for invalid JSON that contains no key specific to those formats.
///
/// ```
/// let elk = r#"{"id": "root", "children": [{"id": "a", "x": 5, "y": 5, "width": 30, "height": 20}]}"#;
/// let diagram = railcheck_import::json::read_layout(elk)?.expect("it is a layout");
/// assert_eq!(diagram.model.nodes[0].center(), (20.0, 15.0).into());
/// assert_eq!(railcheck_import::json::read_layout(r#"{"name": "my-package"}"#)?, None);
/// # Ok::<(), railcheck_import::json::JsonError>(())
/// ```
///
/// # Errors
/// If `text` is a layout that is truncated, malformed or inconsistent, or exceeds a limit.
pub fn read_layout(text: &str) -> Result<Option<Diagram>, JsonError> {
    const LAYOUT_KEYS: [&str; 7] = [
        "\"railcheck-layout\"",
        "\"directed\"",
        "\"_gvid\"",
        "\"layoutOptions\"",
        "\"startPoint\"",
        "\"$H\"",
        "\"measured\"",
    ];
    let root: Value = match parse_json(text) {
        Ok(root) => root,
        Err(error) if LAYOUT_KEYS.iter().any(|key| text.contains(key)) => return Err(error),
        Err(_) => return Ok(None),
    };
    convert_root(&root, text, true)
}

/// Reads the input graph of a layout engine, in any format of [`read_layout`]. It needs no
/// geometry. As the reference of a check, it lists the elements that a diagram must have.
///
/// ```
/// let elk = r#"{"id": "root", "children": [{"id": "a"}, {"id": "b"}],
///     "edges": [{"id": "e", "sources": ["a"], "targets": ["b"]}]}"#;
/// let graph = railcheck_import::json::read_graph(elk)?;
/// assert_eq!((graph.model.nodes.len(), graph.model.edges.len()), (2, 1));
/// # Ok::<(), railcheck_import::json::JsonError>(())
/// ```
///
/// # Errors
/// If `text` is not such a graph, or an edge refers to an id that the graph does not have.
pub fn read_graph(text: &str) -> Result<Diagram, JsonError> {
    let mut graph = convert_root(&parse_json(text)?, text, false)?.ok_or_else(|| JsonError {
        line: 1,
        column: 1,
        message: "expected a graph in the railcheck, ELK, Graphviz, dagre or React Flow format"
            .into(),
    })?;
    let mut ends = graph.model.edges.iter().flat_map(|edge| &edge.ends);
    if let Some(id) = ends.find_map(|end| end.unknown_id.as_ref()) {
        let message = format!("there is no node, group or port `{id}`");
        return Err(error::ValidationError::new(id, message).into_json_error(text));
    }
    graph.model.kind = DiagramKind::Graph;
    Ok(graph)
}

/// Converts `root`, which was parsed from `text`. With `requires_geometry`, a graph that has not
/// been laid out is not recognised.
fn convert_root(
    root: &Value,
    text: &str,
    requires_geometry: bool,
) -> Result<Option<Diagram>, JsonError> {
    let document = if root["format"] == "railcheck-layout" {
        // The version is checked first, so that a later one is not reported as an unknown field.
        parse_json::<VersionHeader>(text)?;
        Ok(parse_json(text)?)
    } else if is_graphviz_layout(root) {
        #[cfg(not(feature = "fonts"))]
        return Err(JsonError {
            line: 1,
            column: 1,
            message: "reading a Graphviz layout requires the `fonts` feature of railcheck-import"
                .into(),
        });
        #[cfg(feature = "fonts")]
        graphviz::convert_layout(&parse_json(text)?)
    } else if elk::is_layout(root) || !requires_geometry && root["children"].is_array() {
        Ok(elk::convert_layout(&parse_json(text)?))
    } else if dagre::is_layout(root) || !requires_geometry && dagre::is_graph(root) {
        Ok(dagre::convert_layout(&parse_json(text)?))
    } else if react_flow::is_layout(root) || !requires_geometry && react_flow::is_graph(root) {
        react_flow::convert_layout(&parse_json(text)?, requires_geometry)
    } else {
        return Ok(None);
    };
    let diagram = document.and_then(|document: Document| document.to_diagram());
    diagram.map(Some).map_err(|error| error.into_json_error(text))
}

fn is_graphviz_layout(root: &Value) -> bool {
    root["directed"].is_boolean() && root["strict"].is_boolean() && root["bb"].is_string()
}

#[derive(Deserialize)]
struct VersionHeader {
    #[serde(rename = "version")]
    _version: FormatVersion,
}
