//! Decodes the `edits` directive, which nf-metro's editor writes. Most of its operations hold
//! coordinates of nf-metro's layout, and cannot apply to this engine's.

use std::error::Error;
use std::io::Read;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use crate::limits;
use crate::map::{Edits, Spanned};
use crate::parse::diagnostics::DiagnosticSink;
use crate::parse::symbols::SymbolTable;

#[derive(Deserialize)]
struct Changeset {
    edits: Vec<Value>,
}

/// Returns the applicable operations of `payload`, and reports one warning that counts the others.
pub(super) fn parse_edits(
    payload: &str,
    symbols: &SymbolTable,
    sink: &mut DiagnosticSink,
) -> Spanned<Edits> {
    let mut edits = Edits::default();
    match decode_changeset(payload) {
        Ok(Changeset { edits: operations }) => {
            let ignored_count = (operations.iter())
                .filter(|operation| apply_operation(operation, symbols, &mut edits).is_none())
                .count();
            if ignored_count > 0 {
                let message = format!("{ignored_count} of {} edits are ignored", operations.len());
                let hint = "only `label_side` and `bundle_order` edits of existing stations and \
                            lines apply; the others refer to nf-metro's layout";
                sink.add_warning(payload, message, hint);
            }
        }
        Err(error) => {
            let message = format!("the edits cannot be decoded, and are ignored: {error}");
            sink.add_warning(payload, message, "export them again, or remove the directive");
        }
    }
    Spanned { value: edits, span: sink.locate_slice(payload) }
}

/// Decodes plain JSON, or `v1.` followed by the base64url of its gzip compression.
fn decode_changeset(payload: &str) -> Result<Changeset, Box<dyn Error>> {
    let mut json = Vec::new();
    if payload.starts_with('{') {
        json.extend(payload.as_bytes());
    } else {
        let encoded = payload.strip_prefix("v1.").ok_or("expected `v1.` or a JSON object")?;
        let compressed = BASE64_URL_SAFE_NO_PAD.decode(encoded)?;
        let decoder = flate2::read::GzDecoder::new(&compressed[..]);
        decoder.take(limits::MAX_EDITS_BYTES + 1).read_to_end(&mut json)?;
    }
    if json.len() as u64 > limits::MAX_EDITS_BYTES {
        return Err(format!("the limit is {} MiB of JSON", limits::MAX_EDITS_BYTES >> 20).into());
    }
    Ok(serde_json::from_slice(&json)?)
}

/// Adds `operation` to `edits`. Returns `None` if it is not applicable.
fn apply_operation(operation: &Value, symbols: &SymbolTable, edits: &mut Edits) -> Option<()> {
    match (operation["op"].as_str()?, &operation["after"]) {
        ("label_side", Value::String(side)) if side == "above" || side == "below" => {
            let station = *symbols.stations.get(operation["station"].as_str()?)?;
            edits.is_label_above.insert(station, side == "above");
        }
        ("bundle_order", Value::Array(ids)) => {
            let lines = ids.iter().filter_map(|id| symbols.lines.get(id.as_str()?).copied());
            let lines = Some(lines.unique().collect_vec()).filter(|lines| lines.len() > 1)?;
            edits.lane_orders.push(lines);
        }
        _ => return None,
    }
    Some(())
}
