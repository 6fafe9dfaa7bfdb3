//! What the names in a template's modules stand for.

use std::collections::{BTreeMap, BTreeSet};

use plimsoll_sdk::prepared::Refusal;
use regorus::unstable::{AssignOp, Expr, Literal, Module, Query, Rule, RuleHead};

use crate::source::refuse;

const FUTURE_KEYWORDS: [&str; 4] = ["contains", "every", "if", "in"];

/// The packages and functions of all the modules.
pub(crate) struct Names {
    /// Such as `data.lib.images`.
    packages: BTreeSet<String>,
    /// The number of parameters, by a name such as `data.lib.images.is_exempt`.
    functions: BTreeMap<String, usize>,
}

impl Names {
    pub fn of(modules: &[Module]) -> Self {
        let mut names = Self { packages: BTreeSet::new(), functions: BTreeMap::new() };
        for module in modules {
            let package = package_of(module);
            for rule in &module.policy {
                let (name, parameters) = match &**rule {
                    Rule::Spec { head: RuleHead::Func { refr, args, .. }, .. } => (refr, args),
                    Rule::Default { refr, args, .. } if !args.is_empty() => (refr, args),
                    _ => continue,
                };
                let name = path_of(name).unwrap_or_default().join(".");
                names.functions.insert(format!("{package}.{name}"), parameters.len());
            }
            names.packages.insert(package);
        }
        names
    }

    pub(super) fn parameter_count(&self, function: &str) -> Option<usize> {
        self.functions.get(function).copied()
    }

    /// Whether a path from `data` leads into a package, or to some.
    pub(super) fn leads_to_package(&self, path: &str) -> bool {
        let is_below = |own: &str, other: &str| {
            own.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        path != "data" && self.packages.iter().any(|package| is_below(path, package) || is_below(package, path))
    }
}

pub(super) fn package_of(module: &Module) -> String {
    format!("data.{}", path_of(&module.package.refr).unwrap_or_default().join("."))
}

/// The steps of a reference such as `a.b["c"]`. `None` if any is not a constant.
pub(crate) fn path_of(expr: &Expr) -> Option<Vec<&str>> {
    let (parent, step) = match expr {
        Expr::Var { span, .. } => return Some(vec![span.text()]),
        Expr::RefDot { refr, field, .. } => (refr, field.0.text()),
        Expr::RefBrack { refr, index, .. } => (refr, text_of(index)?),
        _ => return None,
    };
    Some([path_of(parent)?, vec![step]].concat())
}

pub(super) fn text_of(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::String { value, .. } | Expr::RawString { value, .. } => value.as_string().ok().map(|text| &**text),
        _ => None,
    }
}

/// The path that each imported name stands for.
pub(super) fn imports_of(module: &Module) -> Result<BTreeMap<&str, Vec<&str>>, Refusal> {
    let mut imports = BTreeMap::new();
    for import in &module.imports {
        let path = path_of(&import.refr).unwrap_or_default();
        match path.as_slice() {
            ["rego", "v1"] | ["future", "keywords"] => {}
            ["future", "keywords", keyword] if FUTURE_KEYWORDS.contains(keyword) => {}
            ["rego" | "future", ..] | [] => return Err(refuse(&import.span, "this import is not supported")),
            [.., last] => drop(imports.insert(import.r#as.as_ref().map_or(*last, |alias| alias.text()), path)),
        }
    }
    Ok(imports)
}

/// The variables that a pattern such as `[a, {"b": c}]` binds.
pub(super) fn variables_of(pattern: &Expr) -> Vec<&str> {
    match pattern {
        Expr::Var { span, .. } if span.text() != "_" => vec![span.text()],
        Expr::Array { items, .. } => items.iter().flat_map(|item| variables_of(item)).collect(),
        Expr::Object { fields, .. } => fields.iter().flat_map(|(_, _, value)| variables_of(value)).collect(),
        _ => Vec::new(),
    }
}

/// The variables that a query declares, which hide any rule or import of the same name.
pub(super) fn declared_in(query: &Query) -> Vec<&str> {
    query.stmts.iter().flat_map(|statement| declared_by(&statement.literal)).collect()
}

pub(super) fn declared_by(literal: &Literal) -> Vec<&str> {
    match literal {
        Literal::SomeVars { vars, .. } => vars.iter().map(|var| var.text()).collect(),
        Literal::SomeIn { key, value, .. } => key.iter().chain([value]).flat_map(|it| variables_of(it)).collect(),
        Literal::Expr { expr, .. } => match &**expr {
            Expr::AssignExpr { op: AssignOp::ColEq, lhs, .. } => variables_of(lhs),
            _ => Vec::new(),
        },
        Literal::NotExpr { .. } | Literal::Every { .. } => Vec::new(),
    }
}

pub(super) fn is_constant(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::String { .. } | Expr::RawString { .. } | Expr::Number { .. } | Expr::Bool { .. } | Expr::Null { .. }
    )
}

/// To OPA an operator is a call too.
pub(super) fn is_call(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Call { .. }
            | Expr::BoolExpr { .. }
            | Expr::ArithExpr { .. }
            | Expr::BinExpr { .. }
            | Expr::Membership { .. }
    )
}

/// A string as a literal.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
