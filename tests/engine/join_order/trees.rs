//! Random trees of joins of every kind, over a few rows with NULLs.

use fastrand::Rng;
use planlab_plan::{
    Column, Comparison, Conjunct, Expr, Filter, Function, Ids, Join, JoinKind, Output, OutputColumn, Plan,
    Type, Value, Values,
};

pub struct Trees {
    pub random: Rng,
    pub ids: Ids,
    /// Most trees have a few kinds only, since one of each would leave little room to move.
    kinds: Vec<usize>,
}

impl Trees {
    pub fn new(seed: u64) -> Trees {
        let mut random = Rng::with_seed(seed);
        let kinds = (0..random.usize(2..5)).map(|_| random.usize(..13)).collect();
        Trees { random, ids: Ids::new(), kinds }
    }

    pub fn tree(&mut self, leaves: usize) -> Plan {
        if leaves == 1 {
            return self.table();
        }
        let split = self.random.usize(1..leaves);
        let (left, right) = (self.tree(split), self.tree(leaves - split));
        let kind = self.kind(&left, &right);
        let count = [0, 1, 1, 1, 1, 1, 1, 2, 2, 3][self.random.usize(..10)];
        let on = (0..count).flat_map(|_| self.conditions(&left, &right)).collect();
        let join = self.ids.node(Join::new(kind, left, right, on), None);
        if self.random.u8(..8) > 0 {
            return join;
        }
        let conjuncts = self.conditions(&join, &join);
        self.ids.node(Filter { input: join, conjuncts }, None)
    }

    /// With its columns in an order that does not depend on that of the joins.
    pub fn query(&mut self, input: Plan) -> Plan {
        let mut columns = input.props().columns.clone();
        columns.sort_by_key(Column::id);
        let columns =
            columns.into_iter().map(|column| OutputColumn { name: column.to_string(), column }).collect();
        self.ids.node(Output { input, columns, order: Vec::new() }, None)
    }

    fn table(&mut self) -> Plan {
        let table = self.ids.alias("t");
        let columns =
            ["x", "y"].map(|name| self.ids.column(name, format!("{table}.{name}"), Type::Integer)).to_vec();
        let count = [0, 1, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4][self.random.usize(..12)];
        let mut cell = || {
            if self.random.u8(..5) == 0 { Expr::null(Type::Integer) } else { number(self.random.i8(0..3)) }
        };
        let rows = (0..count).map(|_| vec![cell(), cell()]).collect();
        self.ids.node(Values { columns, rows }, None)
    }

    fn kind(&mut self, left: &Plan, right: &Plan) -> JoinKind {
        match self.kinds[self.random.usize(..self.kinds.len())] {
            0..4 => JoinKind::Inner,
            4..6 => JoinKind::Left,
            6 => JoinKind::Right,
            7..9 => JoinKind::Full,
            9 => JoinKind::Semi,
            10 => JoinKind::Anti,
            11 => JoinKind::Single,
            _ => {
                let test = self.random.bool().then(|| equal(self.value(left), self.value(right)));
                JoinKind::Mark { column: self.ids.column("mark", "mark", Type::Boolean), test }
            }
        }
    }

    fn value(&mut self, plan: &Plan) -> Expr {
        let columns = &plan.props().columns;
        let column = Expr::column(&columns[self.random.usize(..columns.len())]);
        if column.ty() == Type::Boolean { Expr::cast(column, Type::Integer).unwrap() } else { column }
    }

    /// One condition, after its shield if it can fail.
    fn conditions(&mut self, left: &Plan, right: &Plan) -> Vec<Conjunct> {
        let (mut a, mut b) = (self.value(left), self.value(right));
        let third = if self.random.bool() { self.value(left) } else { self.value(right) };
        if self.random.bool() {
            std::mem::swap(&mut a, &mut b);
        }
        let or_zero = |value| Expr::coalesce(vec![value, number(0)]).unwrap();
        let conditions = match self.random.u8(..20) {
            0 => vec![Expr::comparison(Comparison::LessOrEqual, a, b)],
            1 | 2 => vec![Expr::comparison(Comparison::NotDistinct, a, b)],
            3 | 4 => vec![equal(or_zero(a), b)],
            5 => vec![Expr::or(vec![equal(a, b), Expr::null_test(third)])],
            6 => vec![equal(Expr::call(Function::Add, vec![a, third]).unwrap(), b)],
            7 => vec![equal(Expr::coalesce(vec![a, third]).unwrap(), b)],
            8 => vec![Expr::comparison(Comparison::Less, or_zero(a), number(2))],
            9 => {
                let shield = Expr::comparison(Comparison::Greater, a.clone(), or_zero(third));
                let quotient = Expr::call(Function::Divide, vec![number(2), a]).unwrap();
                let comparison =
                    if self.random.bool() { Comparison::Equal } else { Comparison::GreaterOrEqual };
                vec![shield, Expr::comparison(comparison, quotient, b)]
            }
            _ => vec![equal(a, b)],
        };
        conditions.into_iter().map(|condition| self.ids.conjunct(condition)).collect()
    }
}

fn number(value: i8) -> Expr {
    Expr::literal(Value::Integer(value.into()), Type::Integer)
}

fn equal(a: Expr, b: Expr) -> Expr {
    Expr::compare(Comparison::Equal, a, b).unwrap()
}
