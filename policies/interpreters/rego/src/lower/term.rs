//! Lowers terms, operators and calls.

use plimsoll_sdk::prepared::Refusal;
use regorus::unstable::{ArithOp, BinOp, BoolOp, Expr, Query, Ref};

use super::{
    names::{is_constant, path_of, quoted, text_of},
    writer::{Text, Writer},
};
use crate::{builtins, source::refuse};

impl<'a> Writer<'a> {
    /// A term inside another. Under `not` it is worked out first, so that the statement fails if it is undefined.
    pub fn operand(&mut self, expr: &'a Expr) -> Text {
        let text = self.term(expr)?;
        let is_pattern = matches!(expr, Expr::Array { .. } | Expr::Object { .. } | Expr::Set { .. }) || text == "_";
        let is_bound = matches!(expr, Expr::Var { span, .. } if self.bound.contains(&span.text()));
        if self.hoisted.is_none() || is_constant(expr) || is_pattern || is_bound {
            return Ok(text);
        }
        let temporary = self.temporary();
        self.hoisted.get_or_insert_default().push(format!("{temporary} := {text}"));
        Ok(temporary)
    }

    pub fn terms(&mut self, exprs: impl IntoIterator<Item = &'a Ref<Expr>>) -> Text {
        Ok(exprs.into_iter().map(|expr| self.operand(expr)).collect::<Result<Vec<_>, _>>()?.join(", "))
    }

    pub fn term(&mut self, expr: &'a Expr) -> Text {
        Ok(match expr {
            Expr::String { .. } | Expr::RawString { .. } => quoted(text_of(expr).unwrap_or_default()),
            Expr::Number { span, .. } | Expr::Bool { span, .. } | Expr::Null { span, .. } => span.text().into(),
            Expr::Var { .. } | Expr::RefDot { .. } | Expr::RefBrack { .. } => self.reference(expr)?,
            Expr::Array { items, .. } => format!("[{}]", self.terms(items)?),
            Expr::Set { items, .. } if items.is_empty() => "set()".into(),
            Expr::Set { items, .. } => format!("{{{}}}", self.terms(items)?),
            Expr::Object { fields, .. } => {
                let fields = fields
                    .iter()
                    .map(|(_, key, value)| Ok(format!("{}: {}", self.operand(key)?, self.operand(value)?)));
                format!("{{{}}}", fields.collect::<Result<Vec<_>, Refusal>>()?.join(", "))
            }
            Expr::ArrayCompr { term, query, .. } => format!("[{}]", self.comprehension(&[term], query)?),
            Expr::SetCompr { term, query, .. } => format!("{{{}}}", self.comprehension(&[term], query)?),
            Expr::ObjectCompr { key, value, query, .. } => format!("{{{}}}", self.comprehension(&[key, value], query)?),
            Expr::Call { fcn, params, .. } => self.call(fcn, params)?,
            Expr::BoolExpr { op, lhs, rhs, .. } => {
                format!("({} {} {})", self.operand(lhs)?, comparison(op), self.operand(rhs)?)
            }
            Expr::ArithExpr { op, lhs, rhs, .. } => format!("{}({})", arithmetic(op), self.terms([lhs, rhs])?),
            Expr::BinExpr { op: BinOp::Union, lhs, rhs, .. } => format!("__or({})", self.terms([lhs, rhs])?),
            Expr::BinExpr { op: BinOp::Intersection, lhs, rhs, .. } => format!("__and({})", self.terms([lhs, rhs])?),
            Expr::Membership { key, value, collection, .. } => {
                let function = if key.is_some() { "__has_entry" } else { "__has_member" };
                format!("{function}({})", self.terms(key.iter().chain([value, collection]))?)
            }
            Expr::UnaryExpr { span, .. } => return Err(refuse(span, "only a number can be negated; write `0 - x`")),
            Expr::AssignExpr { span, .. } => return Err(refuse(span, "an assignment must be a statement of its own")),
        })
    }

    fn comprehension(&mut self, head: &[&'a Ref<Expr>], query: &'a Query) -> Text {
        let (head, body) = self.body(Some(query), |writer, tail| {
            Ok(head.iter().map(|part| writer.output(part, tail)).collect::<Result<Vec<_>, _>>()?.join(": "))
        })?;
        Ok(format!("{head} | {body}"))
    }

    fn call(&mut self, function: &'a Expr, arguments: &'a [Ref<Expr>]) -> Text {
        let mut path = path_of(function).unwrap_or_default();
        let written = path.join(".");
        if let Some(import) = path.first().and_then(|root| self.imports.get(root)) {
            path.splice(..1, import.iter().copied());
        }
        let (own, imported) = (format!("{}.{written}", self.package), path.join("."));
        let (name, count) = match (self.names.parameter_count(&own), self.names.parameter_count(&imported)) {
            (Some(count), _) => (own, count),
            (None, Some(count)) => (imported, count),
            // Its arguments may be undefined, and it has no other effect here.
            (None, None) if written == "print" => return Ok("true".into()),
            (None, None) => {
                let count = builtins::parameter_count(&written).map_err(|reason| refuse(function.span(), reason))?;
                (written.clone(), count)
            }
        };
        match arguments.split_last() {
            _ if arguments.len() == count => Ok(format!("{name}({})", self.terms(arguments)?)),
            // The last argument takes the result.
            Some((result, [subject])) if name == "walk" => {
                Ok(format!("walk({}, {})", self.operand(subject)?, self.key(result)?))
            }
            Some((result, inputs)) if inputs.len() == count => {
                Ok(format!("{} = {name}({})", self.operand(result)?, self.terms(inputs)?))
            }
            _ => Err(refuse(function.span(), format!("`{written}` takes {count} arguments, not {}", arguments.len()))),
        }
    }
}

fn comparison(operator: &BoolOp) -> &'static str {
    match operator {
        BoolOp::Lt => "<",
        BoolOp::Le => "<=",
        BoolOp::Eq => "==",
        BoolOp::Ge => ">=",
        BoolOp::Gt => ">",
        BoolOp::Ne => "!=",
    }
}

fn arithmetic(operator: &ArithOp) -> &'static str {
    match operator {
        ArithOp::Add => "__plus",
        ArithOp::Sub => "__minus",
        ArithOp::Mul => "__mul",
        ArithOp::Div => "__div",
        ArithOp::Mod => "__rem",
    }
}
