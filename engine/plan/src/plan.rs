//! A plan: an immutable tree of operators, whose subtrees are shared between steps.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use crate::{HasProps, Method, NodeId, Op, Origin, Props, Scan, Span};

/// Made by [`crate::Ids::node`]. Cheap to clone. Equality ignores ids, origins and spans.
#[derive(Clone)]
pub struct Plan(Arc<Node>);

struct Node {
    id: NodeId,
    origin: Origin,
    span: Option<Span>,
    op: Op<Plan>,
    method: Method,
    planned_rows: Option<f64>,
    size: usize,
    depth: usize,
    props: OnceLock<Props>,
    fingerprint: OnceLock<u64>,
}

impl Plan {
    pub(crate) fn new(id: NodeId, origin: Origin, span: Option<Span>, op: Op<Plan>, method: Method) -> Plan {
        let size = 1 + op.inputs().into_iter().map(Plan::size).sum::<usize>();
        let depth = 1 + op.inputs().into_iter().map(Plan::depth).max().unwrap_or(0);
        Plan(Arc::new(Node {
            id,
            origin,
            span,
            op,
            method,
            planned_rows: None,
            size,
            depth,
            props: OnceLock::new(),
            fingerprint: OnceLock::new(),
        }))
    }

    pub fn id(&self) -> NodeId {
        self.0.id
    }

    pub fn origin(&self) -> Origin {
        self.0.origin
    }

    /// The words that the operator came from.
    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    pub fn op(&self) -> &Op<Plan> {
        &self.0.op
    }

    pub fn method(&self) -> &Method {
        &self.0.method
    }

    /// The operators of the subtree.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// The operators on the longest way down, this one included.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    pub fn props(&self) -> &Props {
        self.0.props.get_or_init(|| Props::of(self.op()))
    }

    /// The same node, as the page follows it from step to step, with another operator in it.
    pub fn with_op(&self, op: impl Into<Op<Plan>>) -> Plan {
        Plan::new(self.id(), self.origin(), self.span(), op.into(), self.method().clone())
    }

    /// The same node, with another operator and the way in which that runs.
    pub fn implemented(&self, op: impl Into<Op<Plan>>, method: Method) -> Plan {
        Plan::new(self.id(), self.origin(), self.span(), op.into(), method)
    }

    /// The same, for an operator that makes the rows which this one was planned for.
    pub fn remade(&self, op: impl Into<Op<Plan>>, method: Method) -> Plan {
        let node = self.implemented(op, method);
        self.planned_rows().into_iter().fold(node, Plan::planned_for)
    }

    /// The rows that the search counted on here. It has one estimate for all plans that make the same rows.
    pub fn planned_rows(&self) -> Option<f64> {
        self.0.planned_rows
    }

    /// For a node that was just made. One that is shared stays as it is.
    pub fn planned_for(mut self, rows: f64) -> Plan {
        if let Some(node) = Arc::get_mut(&mut self.0) {
            node.planned_rows = Some(rows);
        }
        self
    }

    /// The same node over another input, counted as in [`Op::inputs`].
    pub fn with_input(&self, index: usize, input: Plan) -> Plan {
        let mut op = self.op().clone();
        *op.inputs_mut()[index] = input;
        self.remade(op, self.method().clone())
    }

    /// The operators from this one down to the one with that id.
    pub fn path_to(&self, id: NodeId) -> Option<Vec<&Plan>> {
        let (mut path, mut waiting) = (Vec::new(), vec![(self, 0)]);
        while let Some((node, depth)) = waiting.pop() {
            path.truncate(depth);
            path.push(node);
            if node.id() == id {
                return Some(path);
            }
            waiting.extend(node.op().inputs().into_iter().map(|input| (input, depth + 1)));
        }
        None
    }

    /// Which of this operator's inputs `input` is.
    pub fn position_of(&self, input: &Plan) -> usize {
        self.op().inputs().iter().position(|own| own.is(input)).expect("it is one of the inputs")
    }

    /// The first plan of a path, with `replacement` in place of the last.
    pub fn replacing(path: &[&Plan], replacement: Plan) -> Plan {
        path.windows(2)
            .rfold(replacement, |input, pair| pair[0].with_input(pair[0].position_of(pair[1]), input))
    }

    /// Whether both are the very same subtree, shared.
    pub fn is(&self, other: &Plan) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Those of the subtree, in the order of [`Plan::nodes`].
    pub fn scans(&self) -> impl Iterator<Item = &Scan> {
        self.nodes().filter_map(Plan::as_scan)
    }

    pub fn as_scan(&self) -> Option<&Scan> {
        if let Op::Scan(scan) = self.op() { Some(scan) } else { None }
    }

    /// Every node of the subtree, parents first and inputs in order.
    pub fn nodes(&self) -> impl Iterator<Item = &Plan> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let node = waiting.pop()?;
            waiting.extend(node.op().inputs().into_iter().rev());
            Some(node)
        })
    }

    fn fingerprint(&self) -> u64 {
        *self.0.fingerprint.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            (self.op(), self.method()).hash(&mut hasher);
            hasher.finish()
        })
    }
}

impl HasProps for Plan {
    fn props(&self) -> &Props {
        Plan::props(self)
    }
}

impl PartialEq for Plan {
    fn eq(&self, other: &Plan) -> bool {
        self.is(other)
            || (self.fingerprint() == other.fingerprint()
                && self.method() == other.method()
                && self.op() == other.op())
    }
}

impl Eq for Plan {}

impl Hash for Plan {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
