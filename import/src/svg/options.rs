//! The options of the SVG reader.

use crate::svg::css::selector::SelectorList;

/// A role that an attribute or a selector gives to an element and its descendants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DeclaredRole {
    /// The shapes and text of one node.
    Node,
    /// The path, arrowheads and label of one edge.
    Edge,
    /// The frame and title of one group.
    Group,
    /// Text that need not fit into a shape.
    Label,
    /// Content without graph semantics.
    Decoration,
    /// Content that no rule sees.
    Ignore,
}

impl DeclaredRole {
    /// Each role with its value of the attribute `data-railcheck-role`.
    pub(crate) const NAMES: [(&str, Self); 6] = [
        ("node", Self::Node),
        ("edge", Self::Edge),
        ("group", Self::Group),
        ("label", Self::Label),
        ("decoration", Self::Decoration),
        ("ignore", Self::Ignore),
    ];
}

/// A selector that is malformed or not supported.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{selector}` is not a supported CSS selector")]
pub struct SelectorError {
    /// The text of the selector.
    pub selector: String,
}

/// The options of [`read_svg_with_options`](crate::svg::read_svg_with_options).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    pub(crate) role_selectors: Vec<(DeclaredRole, SelectorList)>,
}

impl ReadOptions {
    /// Gives `role` to the elements that match `selectors`, a comma-separated CSS selector list. If
    /// several calls match one element, the last one applies.
    ///
    /// # Errors
    /// A selector is malformed or not supported.
    pub fn with_role_selector(
        mut self,
        role: DeclaredRole,
        selectors: &str,
    ) -> Result<Self, SelectorError> {
        let list = SelectorList::parse(selectors)
            .ok_or_else(|| SelectorError { selector: selectors.to_owned() })?;
        self.role_selectors.push((role, list));
        Ok(self)
    }
}
