//! Checks that a diagram is drawn correctly: phase guards, routing invariants, a layout oracle and a render oracle.
//!
//! Every source of geometry becomes one [`Diagram`], and every [`Rule`] is written against that.
//!
//! | To | Use |
//! |---|---|
//! | Describe a layout | [`Diagram::builder`], or [`import::json`] |
//! | Check the postconditions of an engine's phases | [`Phase`], [`Guard`], [`frozen`] |
//! | Check a diagram, and list the skipped rules | [`Oracle::run`] |
//! | Read and check an SVG in one call | [`validate_render`] |
//! | Add rules, or change tolerances | [`Oracle`], [`Rule::new`], [`Tolerances`] |
//! | Fail a test with an annotated SVG, or pin a known defect | [`Expect`] |
//! | Format results, or measure layout quality | [`report`], [`debug_svg`], [`metrics`] |
//!
//! ```
//! use railcheck_oracle::{Diagram, Expect};
//!
//! let diagram = Diagram::builder()
//!     .node("api", (0.0, 0.0, 60.0, 30.0))
//!     .node("db", (120.0, 0.0, 180.0, 30.0))
//!     .edge("api", "db", [(60.0, 15.0), (120.0, 15.0)])
//!     .build()?;
//! Expect::new("two-nodes").assert_layout(&diagram);
//! # Ok::<(), railcheck_oracle::BuildError>(())
//! ```

pub mod analysis;
pub mod atomic_write;
pub mod check_result;
pub mod context;
pub mod debug_svg;
mod example;
mod expect;
mod finding;
pub mod metrics;
mod need;
pub mod phase;
mod profile;
pub mod report;
pub mod rule;
pub mod rule_docs;
mod rules;
mod runner;
pub mod tolerance;
mod violation;

pub use check_result::CheckResult;
pub use context::Context;
pub use expect::{Expect, Pin};
pub use finding::{Element, Finding, Findings};
pub use kurbo;
pub use need::Need;
pub use phase::{Class, Guard, GuardError, GuardInfo, Phase, Planted, frozen};
pub use profile::{Origin, Profile};
pub use railcheck_diagram as diagram;
pub use railcheck_diagram::{BuildError, Diagram, PortRole, Severity, Side};
pub use railcheck_import as import;
pub use railcheck_import::svg::read_svg;
pub use rule::{Example, Rule};
pub use rules::RULES;
pub use runner::{Oracle, validate_render};
pub use tolerance::Tolerances;
pub use violation::{Layer, Violation};

/// The manual's examples run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/adopting.md")]
struct AdoptingDoctests;
