//! Data structures and algorithms that several phases share. None of them depends on a phase.

pub(crate) mod dag;
pub(crate) mod direction;
pub(crate) mod guard;
pub(crate) mod index;
pub(crate) mod interval_map;
pub(crate) mod line_breaking;
pub(crate) mod numeric;
pub(crate) mod pair;
