//! A hash of what a plan computes. It is stored, so it must be the same on every machine and in every release.

use std::fmt::{Display, Write};

use planlab_plan::{Column, Expr, ExprKind, JoinKind, Op, Plan, SortKey};

/// FNV-1a, over names that SQL fixes.
struct Hasher {
    state: u64,
    /// Each column so far, with a name that neither aliases nor ids have a part in.
    names: Vec<(Column, String)>,
    scans: usize,
}

/// It leaves out how a table is scanned: its alias, its file, and the columns that nothing reads.
pub fn fingerprint(plan: &Plan) -> u64 {
    let mut hasher = Hasher { state: 0xcbf2_9ce4_8422_2325, names: Vec::new(), scans: 0 };
    hasher.node(plan);
    hasher.state
}

impl Write for Hasher {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.state = text
            .bytes()
            .fold(self.state, |state, byte| (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        Ok(())
    }
}

impl Hasher {
    fn word(&mut self, word: impl Display) {
        _ = write!(self, "{word};");
    }

    fn node(&mut self, plan: &Plan) {
        let op = plan.op();
        op.inputs().into_iter().for_each(|input| self.node(input));
        match op {
            Op::Scan(scan) => {
                self.word(scan.table.name.to_lowercase());
                self.scans += 1;
                for read in &scan.columns {
                    let name = scan.table.columns[read.index].name.to_lowercase();
                    self.names.push((read.column.clone(), format!("{}.{name}", self.scans)));
                }
            }
            // A projection is what its columns are made of, wherever they are read.
            Op::Project(project) => {
                for item in project.items.iter().filter(|item| !item.is_pass_through()) {
                    let outer = std::mem::take(&mut self.state);
                    self.expr(&item.expr);
                    let name = std::mem::replace(&mut self.state, outer).to_string();
                    self.names.push((item.column.clone(), name));
                }
                return;
            }
            _ => self.details(op),
        }
        op.exprs().into_iter().for_each(|expr| self.expr(expr));
        op.branches().into_iter().flat_map(|branch| &branch.columns).for_each(|column| self.column(column));
        let new =
            plan.props().columns.iter().filter(|column| self.names.iter().all(|(own, _)| own != *column));
        let new: Vec<_> =
            new.zip(0..).map(|(column, at)| (column.clone(), format!("{}#{at}", self.state))).collect();
        self.names.extend(new);
    }

    /// All of an operator but its expressions.
    fn details(&mut self, op: &Op<Plan>) {
        match op {
            Op::Join(_) | Op::DependentJoin(_) => {
                op.any_join().into_iter().for_each(|join| self.join(&join.kind))
            }
            Op::Aggregate(own) => {
                own.calls.iter().for_each(|(_, call)| self.word(call.render(|_| String::new())))
            }
            Op::GroupingSets(own) => {
                own.calls.iter().for_each(|(_, call)| self.word(call.render(|_| String::new())));
                for set in own.sets.iter().chain(own.masks.iter().map(|mask| &mask.keys)) {
                    self.word("set");
                    set.iter().for_each(|key| {
                        self.word(own.keys.iter().take_while(|own| own.column != *key).count())
                    });
                }
            }
            Op::Window(window) => {
                window.partition.iter().for_each(|column| self.column(column));
                self.order(&window.order);
                for (_, call) in &window.calls {
                    self.word(call.function.render(|_| String::new()));
                    self.word(call.frame.render(|_| String::new()));
                }
            }
            Op::Union(union) => self.word(format_args!("union {}", union.all)),
            Op::SetOperation(set) => self.word(format_args!("{} {}", set.kind.keyword(), set.all)),
            Op::Recursive(recursive) => self.word(format_args!("recursive {}", recursive.all)),
            Op::WithRef(reference) => reference.columns.iter().for_each(|read| self.column(&read.source)),
            Op::Unnest(unnest) => self.word(format_args!("unnest {}", unnest.pads)),
            Op::Output(output) => output.columns.iter().for_each(|named| self.column(&named.column)),
            _ => {}
        }
        self.word(op.inputs().len());
    }

    fn join(&mut self, kind: &JoinKind) {
        self.word(match kind {
            JoinKind::Inner => "inner",
            JoinKind::Left => "left",
            JoinKind::Right => "right",
            JoinKind::Full => "full",
            JoinKind::Semi => "semi",
            JoinKind::Anti => "anti",
            JoinKind::Single => "single",
            JoinKind::Mark { .. } => "mark",
        });
    }

    fn order(&mut self, keys: &[SortKey]) {
        for key in keys {
            self.word(format_args!("order {} {}", key.descending, key.nulls_first));
            self.column(&key.column);
        }
    }

    fn column(&mut self, column: &Column) {
        let name = self.names.iter().find(|(own, _)| own == column).map(|(_, name)| name.clone());
        self.word(name.unwrap_or_default());
    }

    /// Types are left to the check of the row type, and with them the casts that only follow from types.
    fn expr(&mut self, expr: &Expr) {
        match expr.kind() {
            ExprKind::Column(column) => return self.column(column),
            ExprKind::Cast { implicit: true } => return self.expr(&expr.args()[0]),
            ExprKind::Literal(value) => self.word(format_args!("{} {value}", value.is_null())),
            ExprKind::Parameter(_) => self.word(expr),
            ExprKind::Cast { .. } => self.word(expr.ty()),
            ExprKind::Compare(comparison) => self.word(comparison.symbol()),
            ExprKind::Call(function) => self.word(function.name()),
            ExprKind::And => self.word("and"),
            ExprKind::Or => self.word("or"),
            ExprKind::Not => self.word("not"),
            ExprKind::IsNull => self.word("is null"),
            ExprKind::IsNotNull => self.word("is not null"),
            ExprKind::InList => self.word("in"),
            ExprKind::Between => self.word("between"),
            ExprKind::Case => self.word("case"),
            ExprKind::Coalesce => self.word("coalesce"),
        }
        expr.args().iter().for_each(|arg| self.expr(arg));
        self.word(")");
    }
}
