//! Lowers the patterns that regorus would match too readily: an object, and one that repeats a variable.
//!
//! Such a pattern is matched as before, which binds its variables, and is then compared with what it matched.

use plimsoll_sdk::prepared::Refusal;
use regorus::unstable::{AssignOp, Expr};

use super::{names::variables_of, writer::Writer};

/// A pattern as it is matched, and as it is then compared.
struct Forms {
    matched: String,
    compared: String,
}

impl<'a> Writer<'a> {
    /// The statements for `lhs := rhs` or `lhs = rhs`.
    pub fn assignment(&mut self, lhs: &'a Expr, operator: &AssignOp, rhs: &'a Expr) -> Result<Vec<String>, Refusal> {
        let (declares, operator) = if *operator == AssignOp::ColEq { (true, ":=") } else { (false, "=") };
        let (pattern, value) = match (self.is_loose(&[lhs]), !declares && self.is_loose(&[rhs])) {
            (true, _) => (lhs, rhs),
            (false, true) => (rhs, lhs),
            (false, false) => return Ok(vec![format!("{} {operator} {}", self.term(lhs)?, self.term(rhs)?)]),
        };
        let mut statements = Vec::new();
        let value = if !declares && matches!(value, Expr::Var { .. } | Expr::Array { .. } | Expr::Object { .. }) {
            self.forms(value, &mut Vec::new())?
        } else {
            let temporary = self.temporary();
            statements.push(format!("{temporary} := {}", self.term(value)?));
            Forms { matched: temporary.clone(), compared: temporary }
        };
        let pattern = self.forms(pattern, &mut Vec::new())?;
        statements.push(format!("{} {operator} {}", pattern.matched, value.matched));
        statements.push(format!("{} == {}", pattern.compared, value.compared));
        Ok(statements)
    }

    /// What to write for a function's parameters or the patterns of `some`, and the statements that must follow.
    pub fn parameters(&mut self, patterns: &[&'a Expr]) -> Result<(String, Vec<String>), Refusal> {
        if !self.is_loose(patterns) {
            let written = patterns.iter().map(|pattern| self.term(pattern)).collect::<Result<Vec<_>, _>>()?;
            return Ok((written.join(", "), Vec::new()));
        }
        let temporaries = Vec::from_iter(patterns.iter().map(|_| self.temporary()));
        let (mut seen, mut statements) = (Vec::new(), Vec::new());
        for (pattern, temporary) in patterns.iter().zip(&temporaries) {
            let Forms { matched, compared } = self.forms(pattern, &mut seen)?;
            statements.extend([format!("{matched} = {temporary}"), format!("{compared} == {temporary}")]);
        }
        Ok((temporaries.join(", "), statements))
    }

    /// What to write for the key of a reference, such as `{"msg": msg}`.
    pub fn key(&mut self, key: &'a Expr) -> Result<String, Refusal> {
        if self.hoisted.is_some() || !self.is_loose(&[key]) {
            return self.operand(key);
        }
        let (temporary, mut statements) = self.parameters(&[key])?;
        self.following.append(&mut statements);
        Ok(temporary)
    }

    fn is_loose(&self, patterns: &[&Expr]) -> bool {
        let mut free = Vec::from_iter(patterns.iter().flat_map(|pattern| variables_of(pattern)));
        free.retain(|name| !self.bound.contains(name));
        free.sort_unstable();
        free.array_windows().any(|[a, b]| a == b) || patterns.iter().any(|pattern| self.has_open_object(pattern))
    }

    /// Whether a pattern holds an object that has something to bind.
    fn has_open_object(&self, pattern: &Expr) -> bool {
        match pattern {
            Expr::Array { items, .. } => items.iter().any(|item| self.has_open_object(item)),
            Expr::Object { .. } => self.is_open(pattern),
            _ => false,
        }
    }

    fn is_open(&self, pattern: &Expr) -> bool {
        match pattern {
            Expr::Var { span, .. } => !self.bound.contains(&span.text()),
            Expr::Array { items, .. } => items.iter().any(|item| self.is_open(item)),
            Expr::Object { fields, .. } => fields.iter().any(|(_, _, value)| self.is_open(value)),
            _ => false,
        }
    }

    /// `seen` are the variables that earlier parts of the pattern bind.
    fn forms(&mut self, pattern: &'a Expr, seen: &mut Vec<&'a str>) -> Result<Forms, Refusal> {
        let (brackets, parts): (_, Vec<(Option<&'a Expr>, &'a Expr)>) = match pattern {
            Expr::Array { items, .. } => (["[", "]"], items.iter().map(|item| (None, &**item)).collect()),
            Expr::Object { fields, .. } => {
                (["{", "}"], fields.iter().map(|(_, key, value)| (Some(&**key), &**value)).collect())
            }
            Expr::Var { span, .. } if seen.contains(&span.text()) => {
                return Ok(Forms { matched: self.temporary(), compared: self.term(pattern)? });
            }
            _ => {
                let written = if pattern.span().text() == "_" { self.temporary() } else { self.term(pattern)? };
                seen.extend(variables_of(pattern));
                return Ok(Forms { matched: written.clone(), compared: written });
            }
        };
        let (mut matched, mut compared) = (Vec::new(), Vec::new());
        for (key, part) in parts {
            let key = key.map(|key| self.term(key)).transpose()?.map(|key| key + ": ").unwrap_or_default();
            let forms = self.forms(part, seen)?;
            matched.push(format!("{key}{}", forms.matched));
            compared.push(format!("{key}{}", forms.compared));
        }
        let [open, close] = brackets;
        Ok(Forms {
            matched: format!("{open}{}{close}", matched.join(", ")),
            compared: format!("{open}{}{close}", compared.join(", ")),
        })
    }
}
