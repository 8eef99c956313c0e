//! Builder methods for node ports and routing styles.

use super::{BuildError, DiagramBuilder, IntoRect};
use crate::direction::Side;
use crate::model::{NodeId, NodePort, Routing, Vertex};

impl DiagramBuilder {
    /// Adds a port that must be on `side` of `node`. Its `id` is unique in the diagram.
    pub fn node_port(
        &mut self,
        node: &str,
        id: &str,
        side: Side,
        bounds: impl IntoRect,
    ) -> &mut Self {
        if let Some(node) = self.resolve_id("node", node) {
            self.declare_id("port", id, self.diagram.model.node_ports.len());
            let (owner, bounds) = (Vertex::Node(NodeId(node)), bounds.into_rect());
            let port = NodePort { id: id.to_owned(), owner, side: Some(side), bounds };
            self.diagram.model.node_ports.push(port);
        }
        self
    }

    /// Makes the last edge start at the port `id`.
    pub fn source_port(&mut self, id: &str) -> &mut Self {
        self.attach_port("source_port", 0, id)
    }

    /// Makes the last edge end at the port `id`.
    pub fn target_port(&mut self, id: &str) -> &mut Self {
        self.attach_port("target_port", 1, id)
    }

    /// Declares the routing style of the last edge.
    pub fn routing(&mut self, routing: Routing) -> &mut Self {
        if let Some((edge, _)) = self.get_last_edge("routing") {
            edge.routing = Some(routing);
        }
        self
    }

    fn attach_port(&mut self, method: &'static str, end_index: usize, id: &str) -> &mut Self {
        let port = self.resolve_id("port", id);
        let owner = port.map(|port| self.diagram.model.node_ports[port].owner);
        if let Some((edge, _)) = self.get_last_edge(method) {
            edge.ends[end_index].port = port;
            if edge.vertices()[end_index] != owner {
                self.record_error(BuildError::InapplicableCall(
                    method,
                    "an edge of the port's node",
                ));
            }
        }
        self
    }
}
