//! The input of a rule's check: the diagram, its thresholds, shared indices and the work budget.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use kurbo::Line;
use railcheck_diagram::budget::WorkBudget;
use railcheck_diagram::geometry::{RTree, compute_segment_bounds, flatten_path};
use railcheck_diagram::{
    Diagram, DiagramKind, ElementRef, Geometry, GroupId, Model, NodeId, Role, Scene, SceneItem,
};

use crate::finding::Element;
use crate::need::Need;
use crate::profile::Profile;
use crate::tolerance::Tolerances;

/// The work budget of one rule on an empty scene, in steps.
const BASE_BUDGET_STEPS: usize = 100_000_000;
/// The steps that each scene item adds to the work budget.
const BUDGET_STEPS_PER_ITEM: usize = 1_000;
/// The cost of retrieving one item from a spatial index, in steps.
pub(crate) const LOOKUP_COST: usize = 8;

/// The diagram under test, with indices that are built on first use and shared by all rules.
pub struct Context<'a> {
    /// The diagram.
    pub diagram: &'a Diagram,
    /// The diagram's model.
    pub model: &'a Model,
    /// The diagram's scene.
    pub scene: &'a Scene,
    /// The layout that the diagram was rendered from, if it was read from an SVG and that is known.
    pub reference: Option<&'a Diagram>,
    /// The elements that the diagram must have, if the reference is not a metro map.
    pub input_graph: Option<&'a Diagram>,
    /// The configurable thresholds.
    pub tolerances: &'a Tolerances,
    /// The nouns, thresholds and exemptions of the diagram's kind.
    pub profile: Profile,
    /// The work budget of the running rule.
    pub(crate) budget: WorkBudget,
    item_tree: OnceCell<RTree<usize>>,
    stroke_tree: OnceCell<RTree<StrokeSegment>>,
    node_tree: OnceCell<RTree<NodeId>>,
    group_tree: OnceCell<RTree<GroupId>>,
    analyses: RefCell<Vec<CachedAnalysis>>,
}

struct CachedAnalysis {
    value: Rc<dyn Any>,
    /// Whether it was built within the work budget.
    is_complete: bool,
}

/// A straight segment of a route's flattened stroke.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StrokeSegment {
    /// The stroke, as an index into [`Scene::items`].
    pub item_index: usize,
    /// The centre line.
    pub line: Line,
    /// The stroke width, in px.
    pub width: f64,
}

impl<'a> Context<'a> {
    /// Creates a context with no index built yet.
    #[must_use]
    pub fn new(
        diagram: &'a Diagram,
        reference: Option<&'a Diagram>,
        tolerances: &'a Tolerances,
    ) -> Self {
        let max_steps = BASE_BUDGET_STEPS + BUDGET_STEPS_PER_ITEM * diagram.scene.items.len();
        let input_graph = reference.filter(|graph| graph.model.kind == DiagramKind::Graph);
        // The metro rules compare lines and positions, which an input graph does not have.
        let reference =
            reference.filter(|_| input_graph.is_none() || diagram.model.kind == DiagramKind::Graph);
        Self {
            input_graph,
            diagram,
            model: &diagram.model,
            scene: &diagram.scene,
            reference,
            tolerances,
            profile: Profile::from_diagram(diagram, tolerances),
            budget: WorkBudget::new(max_steps),
            item_tree: OnceCell::new(),
            stroke_tree: OnceCell::new(),
            node_tree: OnceCell::new(),
            group_tree: OnceCell::new(),
            analyses: RefCell::default(),
        }
    }

    /// Returns the indices into [`Scene::items`], by each item's bounding box.
    pub fn ink(&self) -> &RTree<usize> {
        self.item_tree
            .get_or_init(|| RTree::new(self.scene.items.iter().map(SceneItem::bounds).zip(0..)))
    }

    /// Returns the strokes of the routes, flattened into straight segments.
    pub fn strokes(&self) -> &RTree<StrokeSegment> {
        self.stroke_tree.get_or_init(|| {
            let mut segments = Vec::new();
            for (item_index, item) in self.scene.items.iter().enumerate() {
                if let (Role::Route, &Geometry::Stroke { ref path, width }) =
                    (item.role, &item.geometry)
                {
                    flatten_path(path, |line| {
                        let bounds = compute_segment_bounds(line).inflate(width / 2.0, width / 2.0);
                        segments.push((bounds, StrokeSegment { item_index, line, width }));
                    });
                }
            }
            RTree::new(segments)
        })
    }

    /// Returns the nodes, including hidden ones, by the bounding boxes of their markers.
    pub fn nodes(&self) -> &RTree<NodeId> {
        let bounds = self.model.nodes.iter().map(|node| node.bounds);
        self.node_tree.get_or_init(|| RTree::new(bounds.zip((0..).map(NodeId))))
    }

    /// Returns the groups that have bounds, by those bounds.
    pub fn groups(&self) -> &RTree<GroupId> {
        let groups = self.model.groups.iter().zip((0..).map(GroupId));
        self.group_tree
            .get_or_init(|| RTree::new(groups.filter_map(|(group, id)| Some((group.bounds?, id)))))
    }

    /// Returns the [analysis](crate::analysis) of type `T`, and calls `build` only if no rule has
    /// built it yet. The cache is keyed by type, so give each analysis its own. If building it
    /// exceeded the work budget, it exceeds the budget of every rule that requests it.
    pub fn shared<T: 'static>(&self, build: impl FnOnce(&Self) -> T) -> Rc<T> {
        let cached = self.analyses.borrow().iter().find_map(|analysis| {
            Some((Rc::clone(&analysis.value).downcast().ok()?, analysis.is_complete))
        });
        let (value, is_complete) = cached.unwrap_or_else(|| {
            let value = Rc::new(build(self));
            let is_complete = !self.budget.is_exceeded();
            self.analyses.borrow_mut().push(CachedAnalysis { value: value.clone(), is_complete });
            (value, is_complete)
        });
        if !is_complete {
            self.consume_budget(usize::MAX);
        }
        value
    }

    /// Returns the id of `element`.
    pub fn name(&self, element: impl Into<Element>) -> String {
        self.get_id_and_source_line(&element.into()).0.to_owned()
    }

    /// Returns the id of `element` and the source line that declares it.
    pub(crate) fn get_id_and_source_line<'s>(
        &'s self,
        element: &'s Element,
    ) -> (&'s str, Option<usize>) {
        let model = self.model;
        match *element {
            Element::Node(id) => (&model[id].id, model[id].source_line),
            Element::Group(id) => (&model[id].id, model[id].source_line),
            Element::Line(id) => (&model[id].id, None),
            Element::Edge(index) => (&model.edges[index].id, model.edges[index].source_line),
            Element::Port(index) => {
                (&model.ports[index].id, model[model.ports[index].group].source_line)
            }
            Element::Named(ref name) => (name, None),
        }
    }

    /// Charges `steps` to the running rule's work budget, and returns whether the rule may
    /// continue. A step is about one comparison of a point with a segment. The runner reports a
    /// rule that exceeds its budget as incomplete.
    ///
    /// The budget bounds the time where a spatial index cannot: on thousands of coincident items.
    pub fn consume_budget(&self, steps: usize) -> bool {
        self.budget.consume(steps)
    }

    /// Charges one index lookup to the work budget for each of `items`, and ends the iteration
    /// when the budget is exceeded.
    pub fn charge_lookups<I: Iterator>(&self, items: I) -> impl Iterator<Item = I::Item> {
        items.take_while(|_| self.consume_budget(LOOKUP_COST))
    }

    /// Returns whether the diagram satisfies `need`.
    pub fn meets_need(&self, need: Need) -> bool {
        let (edges, items) = (&self.model.edges, &self.scene.items);
        match need {
            Need::Metro => self.model.kind != DiagramKind::Graph,
            Need::Graph => self.model.kind == DiagramKind::Graph,
            Need::Paths => {
                let is_edge_stroke = |item: &SceneItem| {
                    item.role == Role::Route && matches!(item.owner, Some(ElementRef::Edge(_)))
                };
                self.meets_need(Need::Roles)
                    && (self.meets_need(Need::Routes) || items.iter().any(is_edge_stroke))
            }
            Need::Roles => {
                items.iter().any(|item| matches!(item.role, Role::Marker | Role::Route))
                    || items.iter().all(|item| item.role != Role::Unknown)
            }
            Need::Paint => items.is_empty() || items.iter().any(|item| item.colors.is_some()),
            Need::Routes => edges.is_empty() || edges.iter().any(|edge| edge.route.is_some()),
            Need::EdgeEnds => {
                self.reference.is_some()
                    || edges.iter().any(|edge| edge.from.and(edge.to).is_some())
            }
            Need::Plan => self.reference.is_some(),
            // They do not depend on the diagram.
            Need::OptIn | Need::Layout | Need::Metric => true,
        }
    }
}
