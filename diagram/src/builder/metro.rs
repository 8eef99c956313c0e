//! The builder methods for the optional metro part of the model.

use super::DiagramBuilder;
use crate::model::{DiagramKind, LineId, MetroLine};
use crate::scene::ElementRef;

const LINE_STROKE_WIDTH_PX: f64 = 3.0;
const LANE_PITCH_PX: f64 = 4.0;

/// Metro maps.
impl DiagramBuilder {
    /// Makes it a metro map, with a stroke width of 3 px and a lane pitch of 4 px. Call it first.
    pub fn metro(&mut self) -> &mut Self {
        self.edit(|diagram| {
            diagram.model.kind =
                DiagramKind::Metro { stroke_width: LINE_STROKE_WIDTH_PX, lane_pitch: LANE_PITCH_PX }
        })
    }

    /// Assigns the last edge to the metro line `line`, which its first use declares.
    pub fn on(&mut self, line: &str) -> &mut Self {
        let lines = &mut self.diagram.model.lines;
        let id = LineId(*self.index_by_id.entry(("line", line.to_owned())).or_insert_with(|| {
            lines.push(MetroLine { id: line.to_owned(), label: line.to_owned(), inactive: false });
            lines.len() - 1
        }));
        let Some((edge, item)) = self.get_last_edge("on") else { return self };
        edge.line = Some(id);
        edge.id = format!("{}:{line}", edge.id);
        item.owner = Some(ElementRef::Line(id));
        for node in [edge.from, edge.to].into_iter().flatten() {
            let lines = &mut self.diagram.model.nodes[node.0].lines;
            if !lines.contains(&id) {
                lines.push(id);
            }
        }
        self
    }
}
