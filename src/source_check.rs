//! Checks the SVG that another tool rendered from a diagram source.

use railcheck_oracle::diagram::Limitation;
use railcheck_oracle::import::svg::read_svg_with_options;
use railcheck_oracle::{Layer, Violation};

use crate::check::check_svg;
use crate::diagram_source::{DiagramSource, SourceLanguage};
use crate::line_index::LineIndex;
use crate::source::replace_control_chars;
use crate::{CheckOptions, CheckedSource};

/// The length at which the message of a tool is truncated.
const MAX_MESSAGE_CHARS: usize = 300;
/// The keys of a D2 source that add boards, of which only the root is rendered.
const D2_BOARD_KEYS: [&str; 3] = ["layers", "scenarios", "steps"];
const NESTED_BOARDS: Limitation = Limitation::UnsupportedFeature("D2 layers, scenarios and steps");

impl DiagramSource {
    /// Checks each SVG in `output`, which is the result of this source's tool: its output, or its
    /// error message. Each violation gets the line that mentions its first element, or else the
    /// first line of the diagram. A failure of the tool is a `render-failed` error.
    #[must_use]
    pub fn check_rendered(
        &self,
        output: Result<&str, &str>,
        options: &CheckOptions,
    ) -> Vec<CheckedSource> {
        let svgs: Vec<_> = match output {
            Err(message) => return vec![self.build_failure(message, options)],
            // Graphviz writes one document for each graph of its input.
            Ok(output)
                if self.language == SourceLanguage::Graphviz && output.contains("</svg>") =>
            {
                output.trim_end().split_inclusive("</svg>").map(str::trim_start).collect()
            }
            Ok(output) => vec![output],
        };
        let line_index = LineIndex::new(&self.text);
        let read_options = options.config.build_read_options();
        let check_document = |svg| match read_svg_with_options(svg, &read_options) {
            Ok(mut diagram) => {
                diagram.limitations.extend(self.has_nested_boards().then_some(NESTED_BOARDS));
                let mut checked = check_svg(svg, diagram, options);
                self.add_source_lines(&mut checked.result.violations, &line_index);
                checked
            }
            Err(error) => {
                self.build_failure(&format!("the output is not SVG: {}", error.message), options)
            }
        };
        svgs.into_iter().map(check_document).collect()
    }

    fn has_nested_boards(&self) -> bool {
        let mut keys = self.text.lines().filter_map(|line| line.split([':', '.', '{']).next());
        self.language == SourceLanguage::D2 && keys.any(|key| D2_BOARD_KEYS.contains(&key.trim()))
    }

    fn add_source_lines(&self, violations: &mut [Violation], line_index: &LineIndex) {
        for violation in violations {
            let offset = violation.elements.iter().find_map(|name| line_index.find_line(name));
            violation.source_line = Some(self.first_line + offset.unwrap_or(0));
            self.add_source_lines(&mut violation.occurrences, line_index);
        }
    }

    fn build_failure(&self, tool_message: &str, options: &CheckOptions) -> CheckedSource {
        let excerpt: String = tool_message.trim().chars().take(MAX_MESSAGE_CHARS).collect();
        let message = format!("cannot render the diagram: {}", replace_control_chars(&excerpt));
        let line_range = 1..=self.text.lines().count();
        let line = self.parse_error_line(tool_message).filter(|line| line_range.contains(line));
        let mut checked = CheckedSource::default();
        checked.result.violations.push(Violation {
            source_line: Some(self.first_line + line.unwrap_or(1) - 1),
            ..Violation::new_error(Violation::RENDER_FAILED_RULE, Layer::Render, message)
        });
        options.config.apply_rule_levels(&mut checked.result);
        checked
    }

    /// Returns the 1-based line that an error message of the tool names.
    fn parse_error_line(&self, message: &str) -> Option<usize> {
        let (prefix, base) = match self.language {
            SourceLanguage::Graphviz | SourceLanguage::Mermaid => ("line ", 0),
            SourceLanguage::D2 => ("-:", 0),
            SourceLanguage::PlantUml => ("ERROR", 1),
        };
        message.split(prefix).skip(1).find_map(|rest| {
            let digits = rest.trim_start().split(|c: char| !c.is_ascii_digit()).next()?;
            digits.parse::<usize>().ok()?.checked_add(base)
        })
    }
}
