//! Copying a subtree so that both can stand in one plan, recognizing such twins, and putting one column in another's place.

use std::collections::HashMap;

use crate::{
    Aggregate, Column, ColumnId, Conjunct, Expr, GroupingSets, Ids, JoinKind, Op, Plan, Recursive,
    SetOperation, Union, With, WithId, WithRef,
};

/// For some columns, the column of the same type that takes its place.
#[derive(Clone, Debug, Default)]
pub struct Renaming {
    columns: HashMap<ColumnId, Column>,
    withs: HashMap<WithId, (WithId, String)>,
}

impl Renaming {
    pub fn insert(&mut self, old: &Column, new: Column) {
        self.columns.insert(old.id(), new);
    }

    /// The column itself if it is not renamed.
    pub fn column(&self, column: &Column) -> Column {
        self.columns.get(&column.id()).unwrap_or(column).clone()
    }

    pub fn expr(&self, expr: &Expr) -> Expr {
        expr.replace(&mut |part| {
            Some(Expr::column(self.columns.get(&part.as_column()?.id())?).at(part.span()))
        })
    }

    /// The same nodes, with the columns renamed wherever they are defined or read.
    pub fn plan(&self, plan: &Plan) -> Plan {
        let mut op = plan.op().clone();
        op.inputs_mut().into_iter().for_each(|input| *input = self.plan(input));
        self.rename_in(&mut op);
        let mut method = plan.method().clone();
        method.exprs_mut().into_iter().for_each(|expr| *expr = self.expr(expr));
        plan.remade(op, method)
    }

    fn rename_in(&self, op: &mut Op<Plan>) {
        op.exprs_mut().into_iter().for_each(|expr| *expr = self.expr(expr));
        named_columns(op).into_iter().for_each(|column| *column = self.column(column));
        if let Op::With(With { id, name, .. })
        | Op::WithRef(WithRef { id, name, .. })
        | Op::Recursive(Recursive { id, name, .. }) = op
            && let Some(twin) = self.withs.get(id)
        {
            (*id, *name) = twin.clone();
        }
    }
}

impl Plan {
    /// A twin with new nodes, conditions, aliases and columns. It reads the same outer columns and WITH queries.
    pub fn copy(&self, ids: &mut Ids) -> (Plan, Renaming) {
        let mut renaming = Renaming::default();
        (self.copy_into(&mut renaming, ids), renaming)
    }

    /// The columns of `other` for its own, if nothing else but aliases tells the two apart, and neither reads from
    /// outside itself. Their ids may come from different sources.
    pub fn as_twin_of(&self, other: &Plan) -> Option<Renaming> {
        let mut renaming = Renaming::default();
        (self.pair_with(other, &mut renaming) && self.props().outer.is_empty()).then_some(renaming)
    }

    fn pair_with(&self, other: &Plan, renaming: &mut Renaming) -> bool {
        let (own, theirs) = (&self.props().columns, &other.props().columns);
        let (inputs, their_inputs) = (self.op().inputs(), other.op().inputs());
        if inputs.len() != their_inputs.len() || !own.iter().map(Column::ty).eq(theirs.iter().map(Column::ty))
        {
            return false;
        }
        let mut op = self.op().clone();
        match (&mut op, other.op()) {
            (Op::Scan(own), Op::Scan(other)) => own.alias.clone_from(&other.alias),
            (Op::WithRef(own), _) if !renaming.withs.contains_key(&own.id) => return false,
            (Op::WithRef(own), Op::WithRef(other)) => own.alias.clone_from(&other.alias),
            (Op::With(With { id: own, .. }), Op::With(With { id, name, .. }))
            | (Op::Recursive(Recursive { id: own, .. }), Op::Recursive(Recursive { id, name, .. })) => {
                _ = renaming.withs.insert(*own, (*id, name.clone()))
            }
            _ => {}
        }
        for (column, twin) in own.iter().zip(theirs).filter(|(column, _)| !self.inherits(column)) {
            renaming.insert(column, twin.clone());
        }
        if !inputs.iter().zip(&their_inputs).all(|(own, other)| own.pair_with(other, renaming)) {
            return false;
        }
        op.inputs_mut().into_iter().zip(their_inputs).for_each(|(own, other)| *own = other.clone());
        renaming.rename_in(&mut op);
        op == *other.op()
    }

    fn inherits(&self, column: &Column) -> bool {
        self.op().inputs().iter().any(|input| input.props().column_set.contains(column))
    }

    fn copy_into(&self, renaming: &mut Renaming, ids: &mut Ids) -> Plan {
        let mut op = self.op().clone();
        let mut alias = None;
        match &mut op {
            Op::Scan(scan) => alias = Some(renew_alias(&mut scan.alias, &scan.table.name, ids)),
            Op::WithRef(read) => alias = Some(renew_alias(&mut read.alias, &read.name, ids)),
            Op::With(With { id, name, .. }) | Op::Recursive(Recursive { id, name, .. }) => {
                _ = renaming.withs.insert(*id, (ids.with_id(), twin_name(name, ids)))
            }
            _ => {}
        }
        // Before the inputs, since the step of a recursive query reads that query's own columns.
        for column in self.props().columns.iter().filter(|column| !self.inherits(column)) {
            let label = alias
                .as_ref()
                .map_or_else(|| twin_label(column).to_owned(), |alias| format!("{alias}.{}", column.name()));
            renaming.insert(column, ids.column(column.name(), label, column.ty()));
        }
        op.inputs_mut().into_iter().for_each(|input| *input = input.copy_into(renaming, ids));
        renaming.rename_in(&mut op);
        for conjunct in op.conjuncts_mut().into_iter().flatten() {
            *conjunct = Conjunct { span: conjunct.span, ..ids.conjunct(conjunct.expr.clone()) };
        }
        ids.node(op, self.span())
    }
}

/// The twin of `e_2` is `e_3`, unless the number is part of the table's own name.
fn renew_alias(alias: &mut String, table: &str, ids: &mut Ids) -> String {
    let numbered =
        alias.rsplit_once('_').filter(|(stem, number)| !stem.is_empty() && number.parse::<u8>().is_ok());
    *alias = ids.alias(numbered.filter(|_| alias != table).map_or(alias.as_str(), |(stem, _)| stem));
    alias.clone()
}

/// The original's name is not among the aliases if each of its references has another.
fn twin_name(name: &str, ids: &mut Ids) -> String {
    Some(ids.alias(name)).filter(|twin| twin != name).unwrap_or_else(|| ids.alias(name))
}

/// A label that spells an expression would name the original's columns.
fn twin_label(column: &Column) -> &str {
    if column.label().contains(['(', ' ']) { column.name() } else { column.label() }
}

/// Every column that the operator names outside its expressions.
fn named_columns(op: &mut Op<Plan>) -> Vec<&mut Column> {
    match op {
        Op::Scan(scan) => scan.columns.iter_mut().map(|read| &mut read.column).collect(),
        Op::Values(values) => values.columns.iter_mut().collect(),
        Op::Filter(_) => Vec::new(),
        Op::Project(project) => project.items.iter_mut().map(|item| &mut item.column).collect(),
        Op::Join(_) | Op::DependentJoin(_) => match op.any_join_mut().map(|join| &mut join.kind) {
            Some(JoinKind::Mark { column, .. }) => vec![column],
            _ => Vec::new(),
        },
        Op::Aggregate(Aggregate { keys, calls, .. }) => {
            keys.iter_mut().map(|key| &mut key.column).chain(results(calls)).collect()
        }
        Op::GroupingSets(GroupingSets { keys, sets, calls, masks, .. }) => {
            let masks = masks.iter_mut().flat_map(|mask| mask.keys.iter_mut().chain([&mut mask.column]));
            let keys = keys.iter_mut().map(|key| &mut key.column);
            keys.chain(sets.iter_mut().flatten()).chain(results(calls)).chain(masks).collect()
        }
        Op::Window(window) => {
            let order = window.order.iter_mut().map(|key| &mut key.column);
            window.partition.iter_mut().chain(order).chain(results(&mut window.calls)).collect()
        }
        Op::Series(series) => vec![&mut series.column],
        Op::Unnest(unnest) => {
            unnest.lists.iter_mut().map(|list| &mut list.column).chain(&mut unnest.position).collect()
        }
        Op::Union(Union { inputs, columns, .. }) => {
            inputs.iter_mut().flat_map(|branch| &mut branch.columns).chain(columns).collect()
        }
        Op::SetOperation(SetOperation { left, right, columns, .. })
        | Op::Recursive(Recursive { anchor: left, step: right, columns, .. }) => {
            left.columns.iter_mut().chain(&mut right.columns).chain(columns).collect()
        }
        Op::Limit(limit) => limit.order.iter_mut().map(|key| &mut key.column).collect(),
        Op::Sort(_) | Op::Exchange(_) => Vec::new(),
        Op::With(with) => with.columns.iter_mut().collect(),
        Op::WithRef(reference) => {
            reference.columns.iter_mut().flat_map(|read| [&mut read.column, &mut read.source]).collect()
        }
        Op::Output(output) => {
            let order = output.order.iter_mut().map(|key| &mut key.column);
            output.columns.iter_mut().map(|named| &mut named.column).chain(order).collect()
        }
    }
}

fn results<T>(calls: &mut [(Column, T)]) -> impl Iterator<Item = &mut Column> {
    calls.iter_mut().map(|(column, _)| column)
}
