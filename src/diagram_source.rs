//! Finds the diagrams in source files and Markdown that another tool renders.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::Source;

/// A diagram language that railcheck does not render itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SourceLanguage {
    /// Graphviz's DOT.
    Graphviz,
    /// D2.
    D2,
    /// `PlantUML`.
    PlantUml,
    /// Mermaid.
    Mermaid,
}

impl SourceLanguage {
    /// Returns the language for a file extension, or for the name in a Markdown code fence.
    #[must_use]
    pub fn from_name(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "dot" | "gv" | "graphviz" => Some(Self::Graphviz),
            "d2" => Some(Self::D2),
            "puml" | "plantuml" | "pu" => Some(Self::PlantUml),
            "mmd" | "mermaid" => Some(Self::Mermaid),
            _ => None,
        }
    }

    /// Returns the language for the extension of `path`.
    #[must_use]
    pub fn from_path(path: &Path) -> Option<Self> {
        Self::from_name(path.extension()?.to_str()?)
    }
}

/// The text of one diagram.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DiagramSource {
    /// Its language.
    pub language: SourceLanguage,
    /// The input for the language's tool.
    pub text: String,
    /// The 1-based line of the file that corresponds to the first line of `text`.
    pub first_line: usize,
}

/// Whether the extension of `path` is that of a Markdown file.
#[must_use]
pub fn is_markdown_path(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdx"].iter().any(|name| extension.eq_ignore_ascii_case(name))
}

/// Returns the fenced diagrams of a Markdown file, the `@start` blocks of a `PlantUML` file, or else
/// the whole of `source`. A file with an unknown extension is Mermaid.
#[must_use]
pub fn extract_diagram_sources(source: &Source) -> Vec<DiagramSource> {
    let text = source.text_without_bom();
    if is_markdown_path(&source.path) {
        return extract_code_blocks(text).into_iter().flat_map(complete_code_block).collect();
    }
    let language = SourceLanguage::from_path(&source.path).unwrap_or(SourceLanguage::Mermaid);
    let file = DiagramSource { language, text: text.to_owned(), first_line: 1 };
    if language == SourceLanguage::PlantUml { split_plantuml_blocks(&file) } else { vec![file] }
}

fn extract_code_blocks(markdown: &str) -> Vec<DiagramSource> {
    let (mut blocks, mut open_block) = (Vec::new(), None);
    let (mut line, mut counted_bytes) = (1, 0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match (event, &mut open_block) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                line += markdown[counted_bytes..range.start].matches('\n').count();
                counted_bytes = range.start;
                // The name is followed by attributes, or is in braces as in Quarto and Pandoc.
                let name = info.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
                open_block = name.and_then(SourceLanguage::from_name).map(|language| {
                    DiagramSource { language, text: String::new(), first_line: line + 1 }
                });
            }
            (Event::Text(text), Some(block)) => block.text += &text,
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open_block.take()),
            _ => {}
        }
    }
    blocks
}

/// Returns the diagrams of a code block. A `PlantUML` block may omit `@startuml`; its opening fence
/// then stands for that line.
fn complete_code_block(block: DiagramSource) -> Vec<DiagramSource> {
    if block.language != SourceLanguage::PlantUml {
        vec![block]
    } else if block.text.contains("@start") {
        split_plantuml_blocks(&block)
    } else {
        let text = format!("@startuml\n{}@enduml\n", block.text);
        vec![DiagramSource { text, first_line: block.first_line - 1, ..block }]
    }
}

/// Splits `file` before each `@start` line. A file without one is only included by others.
fn split_plantuml_blocks(file: &DiagramSource) -> Vec<DiagramSource> {
    let mut blocks = Vec::new();
    for (line, first_line) in file.text.split_inclusive('\n').zip(file.first_line..) {
        if line.trim_start().starts_with("@start") {
            blocks.push(DiagramSource { language: file.language, text: String::new(), first_line });
        }
        if let Some(block) = blocks.last_mut() {
            block.text += line;
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extract_blocks(path: &str, text: &str) -> Vec<(usize, String)> {
        let sources = extract_diagram_sources(&Source { path: path.into(), text: text.into() });
        sources.into_iter().map(|source| (source.first_line, source.text)).collect()
    }

    #[test]
    fn markdown_yields_its_fenced_diagrams_with_their_lines() {
        let text = "\u{feff}# T\r\n\r\n```mermaid\r\npie\r\n```\r\n\n- item\n\n  ~~~{dot}\n  graph {}\n  ~~~\n\n\
                    ````md\n```d2\nquoted\n```\n````\n> ```PlantUML title=\"x\"\n> a -> b\n> ```\n";
        let expected = [(4, "pie\n"), (10, "graph {}\n"), (18, "@startuml\na -> b\n@enduml\n")];
        assert_eq!(extract_blocks("a.md", text), expected.map(|(line, text)| (line, text.into())));
    }

    #[test]
    fn plantuml_file_yields_each_block() {
        let blocks =
            extract_blocks("a.puml", "' note\n@startuml\na\n@enduml\n@startmindmap\n* b\n");
        assert_eq!(
            blocks,
            [(2, "@startuml\na\n@enduml\n".into()), (5, "@startmindmap\n* b\n".into())]
        );
        assert_eq!(extract_blocks("style.puml", "skinparam monochrome true"), []);
    }
}
