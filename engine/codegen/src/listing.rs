//! The IR in words that read like Python.

use planlab_plan::UniqueNames;
use planlab_protocol::CodeLine;

use crate::Status;
use crate::ir::{
    BLOCK_ROWS, Binary, Function, Kind, Label, Lane, LaneTest, Place, Repeat, Statement, Ty, Unary, Val, Var,
};

const LONGEST_NAME: usize = 40;

/// A name for each variable that is unique, and plain enough for any language.
pub(crate) fn names(function: &Function) -> Vec<String> {
    let mut taken = UniqueNames::default();
    taken.take("frame");
    let plain = |letter: char| if letter.is_ascii_alphanumeric() || letter == '.' { letter } else { '_' };
    let name = |(name, _): &(String, Ty)| {
        taken.take(&name.chars().take(LONGEST_NAME).map(plain).collect::<String>())
    };
    function.vars.iter().map(name).collect()
}

pub(crate) fn lines(function: &Function) -> Vec<CodeLine> {
    let mut writer = Writer { names: names(function), open: Vec::new() };
    let mut lines = Vec::new();
    for (node, statement) in &function.body {
        let depth = writer.open.len() - usize::from(matches!(statement, Statement::Else));
        if let Some(text) = writer.statement(statement) {
            lines.push(CodeLine { text: "  ".repeat(depth) + &text, node: Some(node.0) });
        }
    }
    lines
}

struct Writer {
    names: Vec<String>,
    /// For each open block that is a loop, its label and what it runs over.
    open: Vec<Option<(Label, Option<Var>)>>,
}

impl Writer {
    fn statement(&mut self, statement: &Statement) -> Option<String> {
        Some(match statement {
            Statement::Set(var, value) => {
                self.assignment(self.name(*var), value, &|old| *old.kind() == Kind::Var(*var))
            }
            Statement::Store(place, value) => self.assignment(
                &self.place(place),
                value,
                &|old| matches!(old.kind(), Kind::Load(own) if own == place),
            ),
            Statement::If(test) => {
                self.open.push(None);
                format!("if {}:", self.value(test))
            }
            Statement::Else => "else:".to_owned(),
            Statement::Loop(label, repeat) => {
                let (var, head) = self.head(repeat);
                self.open.push(Some((*label, var)));
                head
            }
            Statement::End => return self.open.pop().and(None),
            Statement::Skip(test, label) => {
                let var = self.open.iter().flatten().find(|(own, _)| own == label).and_then(|(_, var)| *var);
                self.guarded(test, &format!("next {}", var.map_or("round", |var| self.name(var))))
            }
            Statement::Leave(test, _) => self.guarded(test, "break"),
            Statement::Stop(test, status, why) => {
                let verb = if *status == Status::Declined { "hand_back" } else { "start_over" };
                self.guarded(test, &format!("{verb}(\"{why}\")"))
            }
            Statement::Lanes { mask, first, test } => {
                format!("{} = simd({})", self.name(*mask), self.lanes(test, self.name(*first)))
            }
            Statement::Remark(text) => format!("# {}", text.replace(['\n', '\r'], " ")),
        })
    }

    fn head(&self, repeat: &Repeat) -> (Option<Var>, String) {
        match repeat {
            Repeat::Forever => (None, "repeat:".to_owned()),
            Repeat::Count { var, end, step } => {
                let by = if *step == 1 { String::new() } else { format!(" by {step}") };
                (Some(*var), format!("for {} up to {}{by}:", self.name(*var), self.value(end)))
            }
            Repeat::Bits { var, mask } => {
                (Some(*var), format!("for {} set in {}:", self.name(*var), self.name(*mask)))
            }
        }
    }

    fn name(&self, var: Var) -> &str {
        &self.names[var.0 as usize]
    }

    fn assignment(&self, target: &str, value: &Val, is_old: &dyn Fn(&Val) -> bool) -> String {
        match value.kind() {
            Kind::Binary(op, old, more) if is_old(old) && !op.is_comparison() => {
                format!("{target} {}= {}", symbol(*op, false), self.value(more))
            }
            _ => format!("{target} = {}", self.value(value)),
        }
    }

    fn guarded(&self, test: &Val, action: &str) -> String {
        if test.is(1) { action.to_owned() } else { format!("if {}: {action}", self.value(test)) }
    }

    fn place(&self, Place { buffer, index, offset, .. }: &Place) -> String {
        format!("{}[{}]", self.value(buffer), self.value(&index.with(Binary::Add, (*offset).into())))
    }

    fn value(&self, value: &Val) -> String {
        match value.kind() {
            Kind::Const(bits) if value.ty() == Ty::F64 => format!("{:?}", f64::from_bits(*bits as u64)),
            Kind::Const(number) if number.unsigned_abs() >> 60 > 0 => format!("{number:#x}"),
            Kind::Const(number) => number.to_string(),
            Kind::Var(var) => self.name(*var).to_owned(),
            Kind::Load(place) => self.place(place),
            Kind::Unary(op, of) => {
                let function = match op {
                    Unary::Widen | Unary::Narrow => return self.value(of),
                    Unary::Not => return format!("not {}", self.operand(of)),
                    Unary::Negate => return format!("-{}", self.operand(of)),
                    Unary::ToFloat => "double",
                    Unary::ToInteger => "round",
                    Unary::ToReal => "real",
                    Unary::Bits => "bits",
                    Unary::Abs => "abs",
                    Unary::CountBits => "count_bits",
                };
                format!("{function}({})", self.value(of))
            }
            Kind::Binary(Binary::LessUnsigned, a, b) => {
                format!("0 <= {} < {}", self.operand(a), self.operand(b))
            }
            Kind::Binary(op, a, b) => match as_bit(value) {
                Some((bitmap, index)) => format!("{}[{}]", self.value(bitmap), self.value(index)),
                None => {
                    let is_logic = a.is_truth() && b.is_truth();
                    let side = |side: &Val| match side.kind() {
                        Kind::Binary(own, ..)
                            if is_logic && !op.is_comparison() && (own == op || own.is_comparison()) =>
                        {
                            self.value(side)
                        }
                        _ => self.operand(side),
                    };
                    format!("{} {} {}", side(a), symbol(*op, is_logic), side(b))
                }
            },
            Kind::Select(test, yes, no) => {
                format!("{} if {} else {}", self.operand(yes), self.value(test), self.operand(no))
            }
        }
    }

    fn operand(&self, value: &Val) -> String {
        match value.kind() {
            Kind::Unary(Unary::Widen | Unary::Narrow, of) => self.operand(of),
            Kind::Binary(..) | Kind::Select(..) if as_bit(value).is_none() => {
                format!("({})", self.value(value))
            }
            _ => self.value(value),
        }
    }

    fn lanes(&self, test: &LaneTest, first: &str) -> String {
        let lane = |lane: &Lane| match lane {
            Lane::Column(buffer) => format!("{}[{first}:+{BLOCK_ROWS}]", self.value(buffer)),
            Lane::Same(value) => self.value(value),
        };
        match test {
            LaneTest::Compare(op, a, b) => format!("{} {} {}", lane(a), symbol(*op, true), lane(b)),
            LaneTest::Join(op, tests) => {
                let part = |test: &LaneTest| match test {
                    LaneTest::Join(own, _) if own != op => format!("({})", self.lanes(test, first)),
                    _ => self.lanes(test, first),
                };
                tests.iter().map(part).collect::<Vec<_>>().join(&format!(" {} ", symbol(*op, true)))
            }
        }
    }
}

/// The bitmap and the index, if it is a [`Val::bit`].
fn as_bit(value: &Val) -> Option<(&Val, &Val)> {
    let Kind::Binary(Binary::And, shifted, _) = value.kind() else { return None };
    let Kind::Binary(_, byte, within) = shifted.kind() else { return None };
    let (Kind::Load(place), Kind::Binary(_, index, _)) = (byte.kind(), within.kind()) else { return None };
    (index.ty() == Ty::I32 && place.buffer.bit(index) == *value).then_some((&place.buffer, index))
}

fn symbol(op: Binary, is_logic: bool) -> &'static str {
    match op {
        Binary::And if is_logic => "and",
        Binary::Or if is_logic => "or",
        Binary::Add => "+",
        Binary::Subtract => "-",
        Binary::Multiply => "*",
        Binary::Divide => "/",
        Binary::Remainder => "%",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::ShiftLeft => "<<",
        Binary::ShiftRightUnsigned => ">>",
        Binary::RotateLeft => "<<<",
        Binary::Equal => "==",
        Binary::NotEqual => "!=",
        Binary::Less | Binary::LessUnsigned => "<",
        Binary::LessOrEqual => "<=",
        Binary::Greater => ">",
        Binary::GreaterOrEqual => ">=",
    }
}
