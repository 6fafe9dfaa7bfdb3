//! Lowers references, such as `a.b[c]`.

use regorus::unstable::Expr;

use super::{
    names::{is_call, is_constant, quoted, text_of},
    writer::{Text, Writer},
};
use crate::{inventory::Usage, source::refuse};

/// A step of a reference, as it is to be written.
struct Step<'a> {
    text: String,
    /// The key, if it is a constant.
    constant: Option<&'a str>,
    /// It has one value by now, rather than ranging over the keys.
    is_ground: bool,
}

impl<'a> Step<'a> {
    fn constant(key: &'a str) -> Self {
        Self { text: quoted(key), constant: Some(key), is_ground: true }
    }
}

impl<'a> Writer<'a> {
    pub fn reference(&mut self, expr: &'a Expr) -> Text {
        let mut steps = Vec::new();
        let mut root = expr;
        loop {
            let step;
            (root, step) = match root {
                Expr::RefDot { refr, field, .. } => (&**refr, Step::constant(field.0.text())),
                Expr::RefBrack { refr, index, .. } => {
                    let is_ground = self.is_ground(index);
                    (&**refr, Step { text: self.key(index)?, constant: text_of(index), is_ground })
                }
                _ => break,
            };
            steps.insert(0, step);
        }
        let mut text = match root {
            Expr::Var { span, .. } => match self.imports.get(span.text()).and_then(|path| path.split_first()) {
                Some((root, rest)) if !self.is_local(span.text()) => {
                    steps.splice(..0, rest.iter().map(|key| Step::constant(key)));
                    (*root).into()
                }
                _ => self.variable(span.text()),
            },
            _ if is_call(root) => self.operand(root)?,
            _ => self.term(root)?,
        };
        if steps.iter().any(|step| step.constant == Some("managedFields")) {
            return Err(refuse(expr.span(), "no policy is shown an object's `managedFields`"));
        }
        if text == "data" {
            text = self.data_root(expr, &steps)?;
        }
        Ok(steps.iter().fold(text, |text, step| format!("{text}[{}]", step.text)))
    }

    /// What stands for `data` before these steps. Gatekeeper allows only the inventory and the template's own packages.
    fn data_root(&mut self, expr: &Expr, steps: &[Step]) -> Text {
        let constants = Vec::from_iter(steps.iter().map_while(|step| step.constant));
        let Some((&"inventory", _)) = constants.split_first() else {
            let path = [&["data"], constants.as_slice()].concat().join(".");
            let unknown =
                || refuse(expr.span(), format!("`{path}` is neither the inventory nor one of the template's `libs`"));
            return self.names.leads_to_package(&path).then(|| "data".into()).ok_or_else(unknown);
        };
        let below = steps.get(1..).unwrap_or_default();
        self.inventory.push(Usage::of(expr.span(), &Vec::from_iter(below.iter().map(|step| step.constant))));
        let keys = below.iter().take(5).map(|step| if step.is_ground { step.text.as_str() } else { "null" });
        Ok(format!("__inventory([{}])", Vec::from_iter(keys).join(", ")))
    }

    fn is_ground(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Var { span, .. } => self.bound.contains(&span.text()) || self.variable(span.text()) == "input",
            Expr::RefDot { refr, .. } => self.is_ground(refr),
            Expr::RefBrack { refr, index, .. } => self.is_ground(refr) && self.is_ground(index),
            _ => is_constant(expr),
        }
    }
}
