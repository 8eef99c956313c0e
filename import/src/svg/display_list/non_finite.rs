//! Finds coordinates that a generator failed to compute.

use railcheck_diagram::SourceDefectKind;

use crate::svg::element::{Element, get_tag};

/// The attributes that define the outline of a shape or the position of text.
pub(crate) const GEOMETRY_ATTRIBUTES: &[&str] =
    &["d", "points", "x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "width", "height"];

/// How JavaScript, Go, Java, C and Python format a missing or non-finite number.
const NON_FINITE_LITERALS: [&str; 5] = ["NaN", "nan", "Inf", "inf", "undefined"];

/// Returns a defect if an attribute of `element` that is in `names` has a non-finite number.
pub(crate) fn find_non_finite_attribute(
    element: Element,
    names: &[&str],
) -> Option<SourceDefectKind> {
    let attribute = element.attributes().find(|attribute| {
        let value = attribute.value();
        names.contains(&attribute.name())
            && value.as_bytes().iter().any(|byte| byte.eq_ignore_ascii_case(&b'n'))
            && NON_FINITE_LITERALS.iter().any(|literal| value.contains(literal))
    })?;
    let mut candidates = element.ancestors().take(2).filter(|&owner| get_tag(owner) != "svg");
    let id = candidates.find_map(|owner| owner.attribute("data-id").or(owner.attribute("id")));
    Some(SourceDefectKind::NonFiniteGeometry {
        element: id.unwrap_or(get_tag(element)).to_owned(),
        attribute: attribute.name().to_owned(),
    })
}
