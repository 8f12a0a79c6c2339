//! From a plan to its operators, one for one: what runs is what the plan shows.

use std::rc::Rc;
use std::sync::Arc;

use planlab_plan::{
    Column, ColumnSet, Conjunct, Error, Expr, JoinKind, Method, NodeId, Op, Plan, Result, Scan,
};
use planlab_storage::Table;

use crate::expr::{Conditions, Parameter, Program, Scope};
use crate::fragment::{Inlet, Site, receive};
use crate::join_filter::Route;
use crate::node::{Counts, Node, Operator, Port};
use crate::pipeline::{Journal, Stage};
use crate::{JoinFilters, op};

/// An operator, and the columns of the batches that it emits.
pub(crate) type Compiled = (Box<dyn Operator>, Vec<Column>);

/// A pipeline, a stage to add to it, and the columns of the batches that the stage emits.
pub(crate) type Staged = (Node, Stage, Vec<Column>);

/// What the operators above ask of a node.
#[derive(Clone, Copy)]
pub(crate) struct Demand<'a> {
    pub columns: &'a ColumnSet,
    /// False where a limit or an EXISTS may stop it early.
    pub all_rows: bool,
}

/// For one minor fragment.
pub(crate) struct Compiler<'a> {
    pub site: &'a Site,
    /// Its major and its minor number.
    pub place: (usize, usize),
    /// The columns that enclosing dependent joins supply, the innermost last.
    pub parameters: Vec<Parameter>,
    pub withs: Vec<Rc<op::with::Definition>>,
    pub inlets: Vec<Rc<Inlet>>,
    pub join_filters: JoinFilters,
    pub books: Books,
}

/// Where the operators note what they do.
#[derive(Default)]
pub(crate) struct Books {
    /// Of every node, parents first.
    pub counts: Vec<(NodeId, Rc<Counts>)>,
    pub journals: Vec<Rc<Journal>>,
    /// The filters of the joins so far, for the scans below them to pick up.
    pub routes: Vec<Rc<Route>>,
}

impl<'a> Compiler<'a> {
    pub fn new(site: &'a Site, place: (usize, usize), join_filters: JoinFilters) -> Compiler<'a> {
        let (parameters, withs, inlets, books) = Default::default();
        Compiler { site, place, parameters, withs, inlets, join_filters, books }
    }

    pub fn node(&mut self, plan: &Plan, demand: Demand) -> Result<Node> {
        let counts = self.counts_for(plan);
        let needed = plan.op().needed_from_inputs(demand.columns);
        let inputs: Vec<Demand> = needed.iter().map(|columns| Demand { columns, ..demand }).collect();
        let port = |emitted: Vec<Column>| {
            let live: Vec<usize> =
                (0..emitted.len()).filter(|&at| demand.columns.contains(&emitted[at])).collect();
            let columns = live.iter().map(|&at| emitted[at].clone()).collect();
            Port { plan: plan.clone(), columns, live: (live.len() < emitted.len()).then_some(live), counts }
        };
        let (mut node, port) = match self.stage(plan, &inputs)? {
            Some((mut input, stage, emitted)) => {
                input.stages.push(stage);
                (input, port(emitted))
            }
            None => {
                let earlier = self.inlets.len();
                let (source, emitted) = self.source(plan, demand, &inputs)?;
                (
                    Node { inlets: self.inlets[earlier..].to_vec(), ..self.pipeline(plan, source, demand) },
                    port(emitted),
                )
            }
        };
        (node.plan, node.columns) = (plan.clone(), port.columns.clone());
        node.journal.operators.borrow_mut().push(plan.clone());
        node.ports.push(port);
        Ok(node)
    }

    fn pipeline(&mut self, plan: &Plan, source: Box<dyn Operator>, demand: Demand) -> Node {
        let (columns, stages, ports, inlets, journal) = Default::default();
        self.books.journals.push(Rc::clone(&journal));
        let (plan, parameters) = (plan.clone(), self.parameters.clone());
        Node { plan, columns, source, stages, ports, inlets, parameters, all_rows: demand.all_rows, journal }
    }

    /// None unless the operator adds itself to the pipeline of an input.
    fn stage(&mut self, plan: &Plan, inputs: &[Demand]) -> Result<Option<Staged>> {
        Ok(Some(match (plan.op(), plan.method()) {
            (Op::Filter(filter), _) => op::calc::compile_filter(self, filter, inputs[0])?,
            (Op::Project(project), _) => op::calc::compile_project(self, project, inputs[0])?,
            (Op::Output(output), _) => op::calc::compile_output(self, output, inputs[0])?,
            (Op::Join(_), Method::MergeJoin { .. } | Method::IndexJoin { .. }) => return Ok(None),
            (Op::Join(join), _) => op::join::hash::compile(self, plan, join, inputs[0], inputs[1])?,
            _ => return Ok(None),
        }))
    }

    pub fn counts_for(&mut self, plan: &Plan) -> Rc<Counts> {
        let counts = Rc::<Counts>::default();
        self.books.counts.push((plan.id(), counts.clone()));
        counts
    }

    pub fn table(&self, scan: &Scan) -> Result<Arc<Table>> {
        let removed = || Error::binding(format!("the table {} has been removed", scan.table.name));
        self.site.table(scan.table.id).ok_or_else(removed)
    }

    fn source(&mut self, plan: &Plan, demand: Demand, inputs: &[Demand]) -> Result<Compiled> {
        match plan.op() {
            Op::Scan(scan) => match plan.method() {
                Method::IndexScan { path, backward } => {
                    op::index::scan::compile(self, scan, *path, *backward, demand)
                }
                _ => op::scan::compile(self, plan.id(), scan, demand),
            },
            Op::Values(values) => op::values::compile(self, values),
            Op::Filter(_) | Op::Project(_) | Op::Output(_) => Err(Error::internal("a stage is no source")),
            Op::Join(join) => op::join::compile(self, join, plan.method(), inputs[0], inputs[1]),
            Op::DependentJoin(dependent) => {
                op::join::dependent::compile(self, dependent, inputs[0], inputs[1])
            }
            Op::Aggregate(aggregate) => op::aggregate::compile(self, plan, aggregate, inputs[0]),
            Op::Union(union) => op::union::compile(self, union, inputs),
            Op::GroupingSets(grouping) => op::aggregate::compile_sets(self, plan, grouping, inputs[0]),
            Op::Window(window) => op::window::compile(self, window, inputs[0]),
            Op::Series(series) => op::series::compile(self, series, inputs[0]),
            Op::Unnest(unnest) => op::unnest::compile(self, unnest, inputs[0]),
            Op::SetOperation(set) => op::sets::compile(self, set, inputs[0], inputs[1]),
            Op::Recursive(recursive) => op::recursive::compile(self, recursive, inputs[0], inputs[1]),
            Op::Limit(limit) => op::limit::compile(self, limit, plan.method(), inputs[0]),
            Op::Sort(sort) => op::sort::compile(self, sort, inputs[0]),
            Op::Exchange(exchange) => receive::compile(self, exchange, demand),
            Op::With(with) => op::with::compile(self, with, inputs[0], inputs[1]),
            Op::WithRef(reference) => op::with::compile_reference(self, reference),
        }
    }

    /// For batches of `columns`.
    pub fn program(&self, expr: &Expr, columns: &[Column]) -> Result<Program> {
        Program::compile(expr, Scope { columns, parameters: &self.parameters })
    }

    pub fn programs<'e>(
        &self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        columns: &[Column],
    ) -> Result<Vec<Program>> {
        exprs.into_iter().map(|expr| self.program(expr, columns)).collect()
    }

    /// The terms of an AND count as conditions of their own, so that splitting it changes no error.
    pub fn conditions(&self, conjuncts: &[Conjunct], columns: &[Column]) -> Result<Conditions> {
        self.programs(conjuncts.iter().flat_map(|conjunct| conjunct.expr.and_terms()), columns)
            .map(Conditions::new)
    }

    /// A number of rows that the plan is sure to give, from the sizes of its tables.
    pub fn certain_rows(&self, plan: &Plan) -> u64 {
        match plan.op() {
            Op::Scan(scan) if scan.filter.is_empty() => {
                self.site.table(scan.table.id).map_or(0, |table| table.rows())
            }
            Op::Project(project) => self.certain_rows(&project.input),
            Op::Join(join) if join.kind == JoinKind::Inner && join.on.is_empty() => {
                self.certain_rows(&join.left).saturating_mul(self.certain_rows(&join.right))
            }
            _ => plan.props().min_rows,
        }
    }
}

impl Demand<'_> {
    /// For an input that is read to its end, whatever happens above.
    pub fn in_full(self) -> Self {
        Demand { all_rows: true, ..self }
    }

    pub fn in_part(self) -> Self {
        Demand { all_rows: false, ..self }
    }
}
