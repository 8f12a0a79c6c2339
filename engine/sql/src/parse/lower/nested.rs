//! Lists, structs and maps: their constructors, their types, and the ways into them.

use planlab_plan::{Error, Field, Function, Result, Type, Value};
use sqlparser::ast::{self, AccessExpr, ArrayElemTypeDef, DataType, Subscript};
use sqlparser::tokenizer::Token;

use super::pattern::implied;
use super::{Lowering, Operand};
use crate::syntax::{Expr, Form};

impl Lowering<'_> {
    /// `a.b[1].c`. The names with which it begins are left for the binder to tell apart.
    pub(super) fn access(&mut self, root: Operand, steps: Vec<AccessExpr>) -> Result<Expr> {
        let start = self.cursor.index();
        let mut steps = steps.into_iter().peekable();
        let mut whole = match *root {
            ast::Expr::Identifier(first) => {
                let mut names = vec![first];
                let is_name = |step: &AccessExpr| matches!(step, AccessExpr::Dot(ast::Expr::Identifier(_)));
                while let Some(AccessExpr::Dot(ast::Expr::Identifier(name))) = steps.next_if(is_name) {
                    names.push(name);
                }
                self.column(&names)?
            }
            _ => self.operand(root)?,
        };
        for step in steps {
            self.cursor.skip(1);
            whole = match step {
                AccessExpr::Dot(ast::Expr::Identifier(name)) => {
                    let name = self.word(&name)?;
                    self.node(Form::Field(name), vec![whole], start)
                }
                AccessExpr::Dot(_) => return Err(self.cursor.expected("the name of a field")),
                AccessExpr::Subscript(subscript) => self.subscript(whole, subscript, start)?,
            };
        }
        Ok(whole)
    }

    /// What follows the opening bracket.
    fn subscript(&mut self, whole: Expr, subscript: Subscript, start: usize) -> Result<Expr> {
        let (form, args) = match subscript {
            Subscript::Index { index } => (Form::Subscript, vec![whole, self.expr(index)?]),
            Subscript::Slice { lower_bound, upper_bound, stride } => {
                let end = |position| implied(Value::Integer(position), Type::Integer, &whole);
                let first = lower_bound.map_or_else(|| Ok(end(1)), |bound| self.expr(bound))?;
                self.pass(&Token::Colon)?;
                let last = upper_bound.map_or_else(|| Ok(end(-1)), |bound| self.expr(bound))?;
                self.refuse(stride.is_some(), "a slice with a step", 1)?;
                (Form::Apply(Function::ListSlice), vec![whole, first, last])
            }
        };
        self.pass(&Token::RBracket)?;
        Ok(self.node(form, args, start))
    }

    pub(super) fn list_value(&mut self, array: ast::Array) -> Result<Expr> {
        let start = self.cursor.index();
        let items = self.elements(array)?;
        Ok(self.node(Form::Apply(Function::ListValue), items, start))
    }

    /// `[1, 2]` or `ARRAY[1, 2]`.
    pub(super) fn elements(&mut self, array: ast::Array) -> Result<Vec<Expr>> {
        self.cursor.skip(array.named.into());
        self.pass(&Token::LBracket)?;
        let elements = self.list(array.elem, Self::expr)?;
        self.pass(&Token::RBracket).map(|()| elements)
    }

    /// `{'a': 1}`.
    pub(super) fn struct_value(&mut self, fields: Vec<ast::DictionaryField>) -> Result<Expr> {
        let start = self.cursor.index();
        let name = |this: &mut Self, name: ast::Ident| {
            let name = this.word(&name)?;
            Ok(Expr {
                form: Form::Literal(Value::text(name.text), Type::Text),
                args: Vec::new(),
                span: name.span,
            })
        };
        let pairs = self.pairs(fields.into_iter().map(|field| (field.key, field.value)).collect(), name)?;
        let args = pairs.into_iter().flat_map(<[Expr; 2]>::from).collect();
        Ok(self.node(Form::Apply(Function::StructPack), args, start))
    }

    /// `MAP {'a': 1}`, as `map(['a'], [1])`.
    pub(super) fn map_value(&mut self, map: ast::Map) -> Result<Expr> {
        let start = self.cursor.index();
        self.cursor.skip(1);
        let entries = map.entries.into_iter().map(|entry| (entry.key, entry.value)).collect();
        let (keys, values) = self.pairs(entries, Self::operand)?.into_iter().unzip();
        let lists = [keys, values].map(|items| self.node(Form::Apply(Function::ListValue), items, start));
        Ok(self.node(Form::Apply(Function::Map), lists.into(), start))
    }

    fn pairs<K>(
        &mut self,
        pairs: Vec<(K, Operand)>,
        lower_key: fn(&mut Self, K) -> Result<Expr>,
    ) -> Result<Vec<(Expr, Expr)>> {
        self.pass(&Token::LBrace)?;
        let pairs = self.list(pairs, |this, (key, value)| {
            let key = lower_key(this, key)?;
            this.pass(&Token::Colon)?;
            Ok((key, this.operand(value)?))
        })?;
        self.pass(&Token::RBrace).map(|()| pairs)
    }

    pub(super) fn data_type(&mut self, written: &DataType) -> Result<Type> {
        let start = self.cursor.index();
        let ty = match written {
            // As in PostgreSQL, a length means nothing.
            DataType::Array(ArrayElemTypeDef::SquareBracket(item, length)) => {
                let item = self.data_type(item)?;
                self.cursor.skip(2 + usize::from(length.is_some()));
                Type::list(item)
            }
            DataType::Map(key, value, _) => {
                let parts = self.parts_of_type(vec![key, value], |this, part| this.data_type(part))?;
                Type::map(parts[0], parts[1])
            }
            DataType::Struct(fields, _) => {
                Type::structure(self.parts_of_type(fields.iter().collect(), Self::field)?)
            }
            _ => self.flat_type(written),
        };
        ty.map_err(|error| error.at(self.cursor.since(start)))
    }

    /// What STRUCT and MAP have in their parentheses.
    fn parts_of_type<T, U>(&mut self, parts: Vec<T>, lower: fn(&mut Self, T) -> Result<U>) -> Result<Vec<U>> {
        self.cursor.skip(1);
        self.parenthesized(|this| this.list(parts, lower))
    }

    fn field(&mut self, field: &ast::StructField) -> Result<Field> {
        let name = self.cursor.word().ok_or_else(|| Error::syntax("a field needs a name"))?;
        Ok(Field { name: name.text, ty: self.data_type(&field.field_type)? })
    }
}
