//! Lowers queries and their statements.

use std::mem;

use plimsoll_sdk::prepared::Refusal;
use regorus::unstable::{AssignOp, BoolOp, Expr, Literal, LiteralStmt, Query};

use super::{
    names::{declared_by, declared_in, is_call, is_constant, path_of},
    writer::{Text, Writer, on_line_of},
};
use crate::source::refuse;

impl<'a> Writer<'a> {
    /// A head, and the statements of its query. `head` may add statements that are to come last.
    pub fn body(
        &mut self,
        query: Option<&'a Query>,
        head: impl FnOnce(&mut Self, &mut Vec<String>) -> Text,
    ) -> Result<(String, String), Refusal> {
        let outer = (self.hoisted.take(), mem::take(&mut self.following));
        let written = self.scoped(&query.map(declared_in).unwrap_or_default(), |writer| {
            let mut statements = Vec::new();
            for statement in query.into_iter().flat_map(|query| &query.stmts) {
                if !matches!(statement.literal, Literal::SomeVars { .. }) {
                    statements.push(writer.statement(statement)?);
                    writer.bound.extend(declared_by(&statement.literal));
                }
            }
            let head = head(writer, &mut statements)?;
            Ok((head, if statements.is_empty() { "true".into() } else { statements.join("; ") }))
        });
        (self.hoisted, self.following) = outer;
        written
    }

    /// A part of a head. Unless it is a constant, it is worked out at the end of the body.
    pub fn output(&mut self, expr: &'a Expr, tail: &mut Vec<String>) -> Text {
        let text = self.term(expr)?;
        if is_constant(expr) || matches!(expr, Expr::Var { span, .. } if self.bound.contains(&span.text())) {
            return Ok(text);
        }
        let temporary = self.temporary();
        tail.push(format!("{temporary} := {text}"));
        tail.append(&mut self.following);
        Ok(temporary)
    }

    fn statement(&mut self, statement: &'a LiteralStmt) -> Text {
        let mut with = String::new();
        for modifier in &statement.with_mods {
            if path_of(&modifier.refr).unwrap_or_default().first() != Some(&"input") {
                return Err(refuse(&modifier.span, "`with` may replace only `input`, or a part of it"));
            }
            with += &format!(" with {} as {}", modifier.refr.span().text(), self.term(&modifier.r#as)?);
        }
        let mut parts = self.literal(&statement.literal)?;
        parts.append(&mut self.following);
        Ok(on_line_of(&statement.span) + &Vec::from_iter(parts.into_iter().map(|part| part + &with)).join("; "))
    }

    fn literal(&mut self, literal: &'a Literal) -> Result<Vec<String>, Refusal> {
        Ok(match literal {
            Literal::SomeVars { .. } => Vec::new(),
            Literal::SomeIn { key, value, collection, .. } => {
                let patterns = Vec::from_iter(key.iter().chain([value]).map(|pattern| &**pattern));
                let (patterns, checks) = self.parameters(&patterns)?;
                [vec![format!("some {patterns} in __collection({})", self.term(collection)?)], checks].concat()
            }
            Literal::Expr { expr, .. } => match &**expr {
                Expr::AssignExpr { op, lhs, rhs, .. } => self.assignment(lhs, op, rhs)?,
                _ => vec![self.condition(expr)?],
            },
            Literal::NotExpr { expr, .. } => {
                self.hoisted = Some(Vec::new());
                let negated = format!("not {}", self.condition(expr)?);
                [self.hoisted.take().unwrap_or_default(), vec![negated]].concat()
            }
            Literal::Every { key, value, domain, query, .. } => {
                let (temporary, domain) = (self.temporary(), self.term(domain)?);
                let names = Vec::from_iter(key.iter().chain([value]).map(|name| name.text()));
                let every = self.scoped(&names, |writer| {
                    writer.bound.extend(names.iter().filter(|name| **name != "_"));
                    let pattern = Vec::from_iter(names.iter().map(|name| writer.variable(name))).join(", ");
                    let (_, body) = writer.body(Some(query), |_, _| Ok(String::new()))?;
                    Ok(format!("every {pattern} in {temporary} {{ {body} }}"))
                });
                vec![format!("{temporary} := __collection({domain})"), every?]
            }
        })
    }

    /// A reference on either side of an equality stays under `not`, as it does in OPA.
    fn condition(&mut self, expr: &'a Expr) -> Text {
        let (lhs, operator, rhs) = match expr {
            Expr::AssignExpr { op: AssignOp::Eq, lhs, rhs, .. } => (lhs, "=", rhs),
            Expr::BoolExpr { op: BoolOp::Eq, lhs, rhs, .. } => (lhs, "==", rhs),
            _ => return self.term(expr),
        };
        let mut side = |expr: &'a Expr| if is_call(expr) { self.operand(expr) } else { self.term(expr) };
        Ok(format!("{} {operator} {}", side(lhs)?, side(rhs)?))
    }
}
