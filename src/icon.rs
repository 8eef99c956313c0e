//! Recognises the SVGs of a repository that are not diagrams.

use std::path::Path;

use railcheck_oracle::diagram::{ContentKind, Diagram, Geometry, SourceDefectKind};

use crate::Source;

/// The words in the name of a file, or of its directory, that mark an icon.
const ICON_WORDS: [&str; 6] = ["badge", "emoji", "favicon", "icon", "logo", "sprite"];
/// The number of text lines that an icon may have if its path marks it as one: that of a badge,
/// whose two texts have shadows.
const MAX_NAMED_ICON_TEXT_COUNT: usize = 4;
/// The largest shorter side, in user units, of an icon or wordmark that is not square.
const MAX_ICON_SIDE: f64 = 128.0;
/// The largest ratio of the sides of a square icon.
const MAX_SQUARE_ASPECT_RATIO: f64 = 1.05;

/// Whether `diagram`, read from `source`, is an icon, a logo, a badge, a sprite sheet or a font.
/// An SVG with edges, or with evidence that its tool failed, never is.
pub(crate) fn is_icon(source: &Source, diagram: &Diagram) -> bool {
    let items = &diagram.scene.items;
    // An icon for inlining in HTML needs no namespace.
    let is_broken = (diagram.source_defects.iter())
        .any(|defect| !matches!(defect.kind, SourceDefectKind::MissingNamespace));
    if is_broken || diagram.dialect.is_some() || !diagram.model.edges.is_empty() {
        return false;
    }
    let text_count = items.iter().filter(|item| matches!(item.geometry, Geometry::Text(_))).count();
    let has_only_definitions =
        || items.is_empty() && ["<symbol", "<glyph"].iter().any(|tag| source.text.contains(tag));
    // A diagram whose text is drawn as a few outline paths is as simple as a logo, but larger.
    let size = diagram.canvas.size();
    let has_icon_format = text_count == 0 && size.min_side() <= MAX_ICON_SIDE
        || size.max_side() <= size.min_side() * MAX_SQUARE_ASPECT_RATIO;
    let content = diagram.inference.as_ref().map(|inference| inference.content);
    // A badge has two labelled boxes too, but is not as tall as a diagram.
    let labelled_nodes = diagram.model.nodes.iter().filter(|node| !node.label.is_empty());
    let is_diagram = labelled_nodes.count() > 1 && size.min_side() > MAX_ICON_SIDE;
    content == Some(ContentKind::Icon) && has_icon_format
        || text_count <= MAX_NAMED_ICON_TEXT_COUNT && !is_diagram && has_icon_word(&source.path)
        || has_only_definitions()
}

fn has_icon_word(path: &Path) -> bool {
    let names = path.iter().rev().take(2).map(|name| name.to_string_lossy().to_lowercase());
    names.into_iter().any(|name| {
        let mut words = name.split(|c: char| !c.is_alphabetic());
        words.any(|word| ICON_WORDS.contains(&word.strip_suffix('s').unwrap_or(word)))
    })
}
