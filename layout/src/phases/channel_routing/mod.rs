//! Channel routing between clusters, after Sander (2004): `trunks` builds the vertical constraint
//! graph, and `track_assignment` orders the trunks of each channel under it.

pub mod track_assignment;
pub mod trunks;
