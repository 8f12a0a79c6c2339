//! OVER and WINDOW.

use planlab_plan::{Exclusion, FrameUnit, Result};
use sqlparser::ast::{self, WindowFrameBound, WindowFrameUnits};
use sqlparser::keywords::Keyword;

use super::{Lowering, Operand};
use crate::Word;
use crate::syntax::{Bound, Expr, Frame, Window};

impl Lowering<'_> {
    pub(super) fn over(&mut self, over: ast::WindowType) -> Result<Window> {
        self.cursor.skip(1);
        match over {
            ast::WindowType::WindowSpec(spec) => self.parenthesized(|this| this.window(spec)),
            ast::WindowType::NamedWindow(name) => Ok(Window {
                base: Some(self.word(&name)?),
                partition: Vec::new(),
                order: Vec::new(),
                frame: None,
            }),
        }
    }

    pub(super) fn named_windows(
        &mut self,
        windows: Vec<ast::NamedWindowDefinition>,
    ) -> Result<Vec<(Word, Window)>> {
        self.cursor.skip((!windows.is_empty()).into());
        self.check_keys(windows.len())?;
        self.list(windows, |this, ast::NamedWindowDefinition(name, definition)| {
            let name = this.word(&name)?;
            this.cursor.skip(1);
            let ast::NamedWindowExpr::WindowSpec(spec) = definition else {
                return Err(this.unknown_syntax());
            };
            Ok((name, this.parenthesized(|this| this.window(spec))?))
        })
    }

    fn window(&mut self, spec: ast::WindowSpec) -> Result<Window> {
        let ast::WindowSpec { window_name, partition_by, order_by, window_frame } = spec;
        let base = window_name.map(|name| self.word(&name)).transpose()?;
        self.cursor.eat_all(&[Keyword::PARTITION, Keyword::BY]);
        self.check_keys(partition_by.len())?;
        let partition = self.list(partition_by, Self::expr)?;
        self.cursor.eat_all(&[Keyword::ORDER, Keyword::BY]);
        let order = self.order_items(order_by)?;
        let frame = window_frame.map(|frame| self.frame(frame)).transpose()?;
        Ok(Window { base, partition, order, frame })
    }

    fn frame(&mut self, frame: ast::WindowFrame) -> Result<Frame> {
        let ast::WindowFrame { units, start_bound, end_bound } = frame;
        let first_token = self.cursor.index();
        let unit = match units {
            WindowFrameUnits::Rows => FrameUnit::Rows,
            WindowFrameUnits::Range => FrameUnit::Range,
            WindowFrameUnits::Groups => FrameUnit::Groups,
        };
        self.cursor.skip(1 + usize::from(end_bound.is_some()));
        let start = self.bound(start_bound)?;
        let end = match end_bound {
            Some(end) => self.clause(1, |this| this.bound(end))?.content,
            None => Bound::CurrentRow,
        };
        let exclude = self.exclusion();
        Ok(Frame { unit, start, end, exclude, span: self.cursor.since(first_token) })
    }

    fn bound(&mut self, bound: WindowFrameBound) -> Result<Bound> {
        let bound = match bound {
            WindowFrameBound::CurrentRow => {
                self.cursor.skip(1);
                Bound::CurrentRow
            }
            WindowFrameBound::Preceding(distance) => Bound::Preceding(self.distance(distance)?),
            WindowFrameBound::Following(distance) => Bound::Following(self.distance(distance)?),
        };
        self.cursor.skip(1);
        Ok(bound)
    }

    fn distance(&mut self, distance: Option<Operand>) -> Result<Option<Expr>> {
        match distance.map(|distance| *distance) {
            // sqlparser takes quoted text here for an interval without its keyword.
            Some(ast::Expr::Interval(quoted)) if !self.cursor.is_at(Keyword::INTERVAL) => {
                self.operand(quoted.value).map(Some)
            }
            Some(distance) => self.expr(distance).map(Some),
            None => {
                self.cursor.skip(1);
                Ok(None)
            }
        }
    }

    /// These words were kept from sqlparser, and are known to be one of the four forms.
    fn exclusion(&mut self) -> Exclusion {
        if !self.cursor.eat(Keyword::EXCLUDE) {
            return Exclusion::NoOthers;
        }
        let (exclusion, words) = match self.cursor.keyword() {
            Keyword::CURRENT => (Exclusion::CurrentRow, 2),
            Keyword::GROUP => (Exclusion::Group, 1),
            Keyword::TIES => (Exclusion::Ties, 1),
            _ => (Exclusion::NoOthers, 2),
        };
        self.cursor.skip(words);
        exclusion
    }
}
