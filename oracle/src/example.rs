//! Builds, renders and verifies the examples of a rule.

use crate::debug_svg::{annotate_svg, render_wireframe};
use crate::need::Need;
use crate::rule::Rule;
use crate::runner::Oracle;
use crate::violation::Violation;
use railcheck_diagram::{BuildError, Diagram};

impl Rule {
    /// Builds the example for the value `parameter`.
    ///
    /// # Errors
    /// The example makes an invalid builder call.
    pub fn build_example(&self, parameter: f64) -> Result<Diagram, BuildError> {
        (self.example.draw)(&mut Diagram::builder(), parameter).build()
    }

    /// Runs only this rule on `diagram`, with the example's reference layout if the rule needs one.
    pub(crate) fn check_example(&self, diagram: &Diagram) -> Vec<Violation> {
        let reference_parameter =
            self.example.near_misses.first().filter(|_| self.needs.contains(&Need::Plan));
        let reference =
            reference_parameter.and_then(|&parameter| self.build_example(parameter).ok());
        let oracle = Oracle::new().retain(|_| false).with_rule(*self).enable(self.id);
        oracle.run(self.layers, diagram, reference.as_ref()).violations
    }

    /// Renders the first defect example as an annotated SVG, if there is one.
    #[must_use]
    pub fn render_example_svg(&self) -> Option<String> {
        let diagram = self.build_example(*self.example.defects.first()?).ok()?;
        Some(annotate_svg(&render_wireframe(&diagram), &self.check_example(&diagram)))
    }

    /// Verifies that the rule reports every defect example and no near miss.
    ///
    /// # Errors
    /// Describes the first example that is missing or gives the wrong result.
    pub fn verify(&self) -> Result<(), String> {
        let (id, example) = (self.id, self.example);
        for (kind, parameters, expects_violation) in
            [("defect", example.defects, true), ("near miss", example.near_misses, false)]
        {
            if parameters.is_empty() {
                return Err(format!("`{id}` has no {kind} among its examples"));
            }
            for &parameter in parameters {
                let diagram =
                    self.build_example(parameter).map_err(|error| format!("`{id}`: {error}"))?;
                let violations = self.check_example(&diagram);
                if violations.is_empty() == expects_violation {
                    let actual =
                        violations.first().map_or("nothing", |violation| &violation.message);
                    return Err(format!(
                        "on its {kind} with parameter {parameter}, `{id}` reports {actual}"
                    ));
                }
            }
        }
        Ok(())
    }
}
