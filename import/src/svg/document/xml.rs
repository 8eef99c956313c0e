//! Parses XML and translates parser errors.

use crate::svg::error::SvgError;
use crate::svg::limits::{MAX_ATTRIBUTES, MAX_DEPTH, MAX_XML_NODES};

pub(crate) fn parse_xml(svg: &str, nodes_limit: u32) -> Result<roxmltree::Document<'_>, SvgError> {
    use roxmltree::Error::{
        NoRootNode, NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream,
    };

    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        nodes_limit,
        attributes_limit: MAX_ATTRIBUTES,
        namespaces_limit: nodes_limit,
        ..<_>::default()
    };
    roxmltree::Document::parse_with_options(svg, options).map_err(|error| match error {
        NodesLimitReached => SvgError::for_file(format!(
            "the XML exceeds the limit of {MAX_XML_NODES} nodes or {MAX_DEPTH} nesting levels"
        )),
        NoRootNode => SvgError::for_file("not an SVG: there is no <svg> element"),
        UnclosedRootNode | UnexpectedEndOfStream => {
            SvgError::at_end_of(svg.trim_end(), "the file ends before its </svg>")
        }
        _ if !svg.trim_start_matches('\u{feff}').trim_start().starts_with('<') => {
            SvgError::for_file("not an SVG: it does not start with a tag")
        }
        error => {
            let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
            SvgError::new(error.pos(), format!("not well-formed XML: {cause}"))
        }
    })
}
