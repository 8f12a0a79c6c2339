//! Reading columns and constants. A column is loaded where it is first needed, so a row that is dropped before costs nothing.

use planlab_plan::{Column, ColumnSet, Expr, Risk, Type, Value};

use super::{Lowered, Lowering, Scalar};
use crate::ir::{Binary, Cell, Ty, Val};
use crate::terms::TermId;
use crate::{Layout, Operand, Slot, Width};

/// The code is made for constants of up to so many bits, so that it serves others of a like size.
const CONSTANT_BITS: [u32; 4] = [15, 31, 47, 63];

pub(super) struct Input<'a> {
    pub columns: &'a [Column],
    pub row: Val,
    /// False where an outer join pads it. `row` is then any row.
    pub is_present: Val,
}

pub(super) struct Text {
    pub address: Val,
    pub length: Val,
    pub null: Val,
}

impl<'a> Input<'a> {
    pub fn new(columns: &'a [Column], row: Val) -> Input<'a> {
        Input { columns, row, is_present: Val::truth(true) }
    }
}

impl Lowering<'_> {
    /// The input that has the column, and where.
    pub(super) fn place_of(&self, column: &Column) -> Option<(usize, usize)> {
        let within = |(number, input): (usize, &Input)| {
            Some((number, input.columns.iter().position(|own| own == column)?))
        };
        self.inputs.iter().enumerate().find_map(within)
    }

    fn inputs_read(&self, columns: &ColumnSet) -> Vec<usize> {
        (0..self.inputs.len())
            .filter(|&at| self.inputs[at].columns.iter().any(|own| columns.contains(own)))
            .collect()
    }

    fn reads_mark(&self, columns: &ColumnSet) -> bool {
        self.marks.iter().any(|(column, _)| columns.contains(column))
    }

    /// Whether it is the same for all rows. It may read the columns of an enclosing query.
    pub(super) fn is_constant(&self, term: TermId) -> bool {
        let expr = &self.terms[term].expr;
        !expr.is_volatile() && self.inputs_read(expr.columns()).is_empty() && !self.reads_mark(expr.columns())
    }

    pub(super) fn operand(
        &mut self,
        input: usize,
        expr: &Expr,
        key: Option<(usize, usize)>,
    ) -> Option<(usize, Layout)> {
        let operand = Operand { input, expr: expr.clone(), key };
        if let Some(number) = self.operands.iter().position(|(own, _)| *own == operand) {
            return Some((number, self.operands[number].1));
        }
        let layout = self.data.layout(&operand)?;
        self.operands.push((operand, layout));
        Some((self.operands.len() - 1, layout))
    }

    fn name_of(&self, operand: usize) -> String {
        match &self.operands[operand].0 {
            Operand { key: Some(_), .. } => "key".to_owned(),
            Operand { expr, .. } => expr.as_column().map_or("given", Column::label).to_owned(),
        }
    }

    pub(super) fn part(&mut self, slot: fn(usize) -> Slot, operand: usize, part: &str) -> Val {
        self.slot(slot(operand), &format!("{}.{part}", self.name_of(operand)))
    }

    /// The value of an operand in its input's current row. That of a text is its code.
    pub(super) fn read(&mut self, input: usize, expr: &Expr, key: Option<(usize, usize)>) -> Option<Scalar> {
        let (operand, layout) = self.operand(input, expr, key)?;
        let (row, bounds) =
            (self.inputs[input].row.clone(), (layout.bounds.0.into(), layout.bounds.1.into()));
        if expr.as_column().is_none() || key.is_some() {
            let each = if layout.width == Width::ByCode { "entry of the dictionary" } else { "row" };
            self.code.remark(format!("the interpreter has looked at each {each} for {expr}"));
        }
        let place = match layout.width {
            Width::Int32 => self.part(Slot::Values, operand, "values").at(Cell::I32, &row),
            Width::Int64 => self.part(Slot::Values, operand, "values").at(Cell::I64, &row),
            Width::Float => self.part(Slot::Values, operand, "values").at(Cell::F64, &row),
            Width::Text => self.part(Slot::Codes, operand, "codes").at(Cell::I32, &row),
            Width::ByCode => {
                let code = self.part(Slot::Codes, operand, "codes").at(Cell::I32, &row).load();
                self.part(Slot::Values, operand, "values").at(Cell::I32, &code)
            }
        };
        let value = match place.load_within(bounds) {
            truth if expr.ty() == Type::Boolean && key.is_none() => truth.narrow(),
            float if layout.width == Width::Float => float,
            integer => integer.wide(),
        };
        let mut is_valid = self.inputs[input].is_present.clone();
        if layout.is_nullable {
            is_valid = is_valid.and(&self.part(Slot::Validity, operand, "valid").bit(&row));
        }
        let name = self.name_of(operand);
        let value = self.code.name(&name, value);
        Some(Scalar { value, null: self.code.name(&format!("{name}.is_null"), is_valid.not()) })
    }

    /// The one input that a term reads, if the interpreter may compute it for all of that input's rows beforehand.
    pub(super) fn sole_input(&self, term: TermId) -> Option<usize> {
        let expr = &self.terms[term].expr;
        let [input] = self.inputs_read(expr.columns())[..] else { return None };
        let mut padded = ColumnSet::new();
        self.inputs[input].columns.iter().for_each(|column| padded.insert(column));
        let is_sound = expr.risk() == Risk::Never && !expr.is_volatile() && !self.reads_mark(expr.columns());
        (is_sound
            && self.is_small(term)
            && (self.inputs[input].is_present.is(1) || expr.is_null_when(&padded)))
        .then_some(input)
    }

    pub(super) fn constant_value(&self, term: TermId) -> Option<Value> {
        (self.is_constant(term) && self.is_small(term)).then(|| self.data.constant(&self.terms[term].expr))?
    }

    /// None if it fails.
    pub(super) fn constant(&mut self, term: TermId) -> Lowered<Option<Scalar>> {
        if let Some(known) = self.recall(term) {
            return Ok(Some(known));
        }
        let expr = self.terms[term].expr.clone();
        let Some(value) = self.constant_value(term) else { return Ok(None) };
        let integer = value.held();
        let (ty, bits, range) = match Scalar::type_of(expr.ty()) {
            _ if value.is_null() => return Ok(Some(Scalar::null(expr.ty()))),
            _ if expr.ty().is_pooled() || expr.ty() == Type::Interval => {
                return Ok(Some(Scalar::of(Val::long(0))));
            }
            Ty::F64 => (Ty::F64, value.as_f64().unwrap_or_default().to_bits(), Ty::F64.range()),
            Ty::I32 => (Ty::I32, integer as u64, (0, 1)),
            Ty::I64 => {
                let mut ranges = CONSTANT_BITS.iter().map(|bits| (-1_i128 << bits, (1 << bits) - 1));
                let range = ranges.find(|(min, max)| (min..=max).contains(&&integer));
                (Ty::I64, integer as u64, range.ok_or_else(|| self.lack("a constant of more than 64 bits"))?)
            }
        };
        let name = self.parameter(&value);
        let constant = Scalar::of(self.new_slot(Slot::Constant(bits), &name, ty, range));
        self.known.push((term, None, constant.clone()));
        Ok(Some(constant))
    }

    /// Lists a constant for people, and gives its name.
    pub(super) fn parameter(&mut self, value: &Value) -> String {
        let name = format!("p{}", self.parameters.len() + 1);
        self.parameters.push((name.clone(), value.to_literal()));
        name
    }

    /// For a column or a constant.
    pub(super) fn text(&mut self, term: TermId) -> Lowered<Text> {
        let Scalar { value: code, null } = self.scalar(term)?;
        let expr = self.terms[term].expr.clone();
        let Some((input, _)) = expr.as_column().and_then(|column| self.place_of(column)) else {
            let value = self.constant_value(term).unwrap_or(Value::Null);
            let bytes = match &value {
                Value::Blob(bytes) => bytes.to_vec(),
                other => other.as_text().unwrap_or_default().into(),
            };
            let name = self.parameter(&value);
            let length = self.passed_in(&format!("{name}.length"), Ty::I32, bytes.len() as i64);
            let address = self.new_slot(Slot::ConstantText(bytes), &name, Ty::I32, Ty::I32.range());
            return Ok(Text { address, length, null });
        };
        let (operand, _) = self.operand(input, &expr, None).ok_or_else(|| self.lack("this text"))?;
        let (offsets, text) =
            (self.part(Slot::Offsets, operand, "offsets"), self.part(Slot::Text, operand, "text"));
        // An offset is as wide as the host's addresses, and its low half is enough.
        let stride = self.passed_in("stride", Ty::I32, (size_of::<usize>() / 4) as i64);
        let offset =
            |code: &Val| offsets.at(Cell::I32, &code.narrow().binary(Binary::Multiply, &stride)).load();
        let start = self.code.name("start", offset(&code));
        let length = self.code.name("length", offset(&code.with(Binary::Add, 1)).minus(&start));
        Ok(Text { address: self.code.name("text", text.plus(&start)), length, null })
    }
}
