//! The definition of a rule.

use railcheck_diagram::{DiagramBuilder, Severity};

use crate::context::Context;
use crate::finding::Findings;
use crate::need::Need;
use crate::violation::Layer;

/// One kind of defect: its id, documentation, check function and examples.
#[derive(Debug, Clone, Copy)]
pub struct Rule {
    /// The name of the defect, in kebab case.
    pub id: &'static str,
    /// The layers that run it. The first is its primary layer.
    pub layers: &'static [Layer],
    /// The severity of each finding that is not marked as a warning.
    pub severity: Severity,
    /// The preconditions of the check.
    pub needs: &'static [Need],
    /// The defect, in one sentence.
    pub summary: &'static str,
    /// Why the defect matters to a reader, and what is exempt.
    pub doc: &'static str,
    /// The check function.
    pub check: fn(&Context, &mut Findings),
    /// Diagrams with and without the defect.
    pub example: Example,
}

impl Rule {
    /// A custom rule: an error in the layout layer. Override any field with `..`.
    ///
    /// ```
    /// use railcheck_diagram::Diagram;
    /// use railcheck_oracle::{Finding, Layer, Oracle, Rule};
    ///
    /// const TINY: Rule = Rule::new("tiny-node", "A node is too small to click.", |context, findings| {
    ///     let tiny = context.nodes().iter().filter(|(bounds, _)| bounds.height() < 24.0);
    ///     findings.extend(tiny.map(|(bounds, &id)| Finding::new(bounds, "under 24 px").on(id)));
    /// });
    ///
    /// let diagram = Diagram::builder().node("a", (0.0, 0.0, 60.0, 12.0)).build()?;
    /// let result = Oracle::new().with_rule(TINY).run(&[Layer::Layout], &diagram, None);
    /// assert_eq!(result.violations[0].rule, "tiny-node");
    /// # Ok::<(), railcheck_diagram::BuildError>(())
    /// ```
    #[must_use]
    pub const fn new(
        id: &'static str,
        summary: &'static str,
        check: fn(&Context, &mut Findings),
    ) -> Self {
        let example = Example { draw: |builder, _| builder, defects: &[], near_misses: &[] };
        let (layers, severity) = (&[Layer::Layout], Severity::Error);
        Self { id, layers, severity, needs: &[], summary, doc: "", check, example }
    }

    /// The primary layer.
    #[must_use]
    pub fn layer(&self) -> Layer {
        self.layers.first().copied().unwrap_or(Layer::Layout)
    }

    /// The tier, if it is a routing invariant.
    #[must_use]
    pub fn tier(&self) -> Option<Tier> {
        self.layers.contains(&Layer::Route).then_some(match self.severity {
            Severity::Error => Tier::A,
            Severity::Warning => Tier::B,
        })
    }
}

/// When a routing invariant runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Tier {
    /// On every layout; a violation fails the run.
    A,
    /// Only when validation is requested.
    B,
}

/// A diagram with one parameter, and parameter values on either side of a rule's threshold.
#[derive(Debug, Clone, Copy)]
pub struct Example {
    /// Builds the diagram for one parameter value.
    pub draw: fn(&mut DiagramBuilder, f64) -> &mut DiagramBuilder,
    /// Values that violate the rule. The manual shows the first.
    pub defects: &'static [f64],
    /// Values that do not. The first gives the reference layout, for a rule that needs one.
    pub near_misses: &'static [f64],
}
