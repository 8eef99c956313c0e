//! Queries on XML elements.

pub(crate) const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";

pub(crate) type Element<'a> = roxmltree::Node<'a, 'a>;

pub(crate) fn iter_classes(element: Element<'_>) -> impl Iterator<Item = &str> {
    element.attribute("class").unwrap_or_default().split_ascii_whitespace()
}

/// Returns the local name of `element`, without its namespace.
pub(crate) fn get_tag(element: Element<'_>) -> &str {
    element.tag_name().name()
}

pub(crate) fn iter_elements(root: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    root.descendants().filter(Element::is_element)
}

pub(crate) fn has_class(element: Element, names: &[&str]) -> bool {
    iter_classes(element).any(|class| names.contains(&class))
}

pub(crate) fn find_child<'a>(element: Element<'a>, name: &str) -> Option<Element<'a>> {
    element.children().find(|&child| get_tag(child) == name)
}

/// Whether `root` has the attributes that `PlantUML` writes.
pub(crate) fn is_plantuml_root(root: Element) -> bool {
    root.has_attribute("data-diagram-type")
        || root.has_attribute("zoomAndPan") && root.has_attribute("contentStyleType")
}

/// Returns the value of `href`, or else of `xlink:href`.
pub(crate) fn find_href(element: Element<'_>) -> Option<&str> {
    let hrefs = element.attributes().filter(|attribute| attribute.name() == "href");
    hrefs.min_by_key(|attribute| attribute.namespace().is_some()).map(|href| href.value().trim())
}
