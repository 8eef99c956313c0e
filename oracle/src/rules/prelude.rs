//! The imports that nearly every rule needs.

pub(super) use kurbo::{Point, Rect};

pub(super) use crate::{
    Context, Element, Example, Finding, Findings, Layer, Need, Origin, Rule, Severity,
};
