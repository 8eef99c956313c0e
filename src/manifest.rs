//! Schema validation of the manifest that a metro map's SVG embeds.

use railcheck_oracle::diagram::manifest::Manifest;
use railcheck_oracle::import::svg::read_manifest;

use crate::{Error, Source};

/// Returns the manifest embedded in `svg`, or a message if it is missing or violates the schema.
///
/// # Errors
/// The outer error: `svg` is not an SVG document.
pub fn validate_manifest(svg: &Source) -> Result<Result<Manifest, String>, Error> {
    Ok(match read_manifest(&svg.text).map_err(|error| svg.wrap_error(error))? {
        None => Err("no diagram manifest is embedded".to_owned()),
        Some(json) => Manifest::parse_strict(&json)
            .map_err(|error| format!("the manifest violates its schema: {error}")),
    })
}
