//! Compiles one expression, and refuses a name that it could not evaluate.

use std::collections::BTreeSet;

use cel::{
    Env, IdedExpr,
    common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, SourceInfo, operators},
};
use plimsoll_sdk::prepared::Refusal;

use crate::library::{FORMAT_ARGUMENTS, HAS_FIELD, OPTIONAL_FIELD, formats_fraction};

const GLOBALS: [&str; 6] = ["object", "oldObject", "request", "params", "namespaceObject", "variables"];
const TYPES: [&str; 10] = ["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"];

pub(crate) struct Expression {
    pub source: String,
    pub tree: IdedExpr,
    /// The indexes of the variables that it reads.
    pub variables: BTreeSet<usize>,
    pub reads_namespace: bool,
}

impl Expression {
    /// `variables` are the names of those that it may read, and `path` is its field.
    pub fn compile(env: &Env, source: &str, variables: &[String], path: &str) -> Result<Self, Refusal> {
        let parser = env.parser().enable_ident_escape_syntax(true);
        let (mut tree, positions) = parser.parse_with_source_info(source).map_err(|errors| {
            let Some(error) = errors.errors.first() else { return Refusal::new(path, "it does not parse") };
            let position = |number: isize| number.try_into().unwrap_or(0);
            Refusal::new(path, error.msg.split(" expecting {").next().unwrap_or_default())
                .at(position(error.pos.0), position(error.pos.1))
        })?;
        let mut checker =
            Checker { env, names: variables, locals: Vec::new(), variables: BTreeSet::new(), reads_namespace: false };
        checker.check(&mut tree).map_err(|(id, reason)| refuse(&positions, id, Refusal::new(path, reason)))?;
        Ok(Self {
            source: source.trim().into(),
            tree,
            variables: checker.variables,
            reads_namespace: checker.reads_namespace,
        })
    }
}

fn refuse(positions: &SourceInfo, id: u64, refusal: Refusal) -> Refusal {
    let Some((start, _)) = positions.offset_for(id) else { return refusal };
    let before = positions.source.get(..positions.source.floor_char_boundary(start as usize)).unwrap_or_default();
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    refusal.at(before.split('\n').count() as u32, column as u32)
}

/// The id of an expression, and what is wrong with it.
type Fault = (u64, String);

struct Checker<'a> {
    env: &'a Env,
    names: &'a [String],
    locals: Vec<String>,
    variables: BTreeSet<usize>,
    reads_namespace: bool,
}

impl Checker<'_> {
    fn check(&mut self, IdedExpr { id, expr }: &mut IdedExpr) -> Result<(), Fault> {
        let id = *id;
        match expr {
            Expr::Ident(name) => self.check_name(name).map_err(|reason| (id, reason))?,
            Expr::Select(select) if select.field == "managedFields" => {
                return Err((id, "no policy is shown an object's `managedFields`".into()));
            }
            Expr::Select(select) if self.is_global(&select.operand, "variables") => {
                let index = self.names.iter().position(|name| *name == select.field);
                self.variables
                    .insert(index.ok_or_else(|| (id, format!("there is no variable `{}` before this", select.field)))?);
            }
            Expr::Select(select) => {
                self.check(&mut select.operand)?;
                if select.test {
                    let field = IdedExpr { id, expr: Expr::Literal(LiteralValue::String(select.field.clone().into())) };
                    let args = vec![std::mem::take(&mut *select.operand), field];
                    *expr = Expr::Call(CallExpr { func_name: HAS_FIELD.into(), target: None, args });
                }
            }
            Expr::Call(call) => self.check_call(id, call)?,
            Expr::List(list) => list.elements.iter_mut().try_for_each(|element| self.check(element))?,
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                        self.check(&mut entry.key)?;
                        self.check(&mut entry.value)?;
                    }
                }
            }
            Expr::Comprehension(fold) => {
                self.check(&mut fold.iter_range)?;
                self.check(&mut fold.accu_init)?;
                let outer = self.locals.len();
                self.locals.extend([&fold.iter_var, &fold.accu_var].into_iter().chain(&fold.iter_var2).cloned());
                [&mut fold.loop_cond, &mut fold.loop_step, &mut fold.result]
                    .into_iter()
                    .try_for_each(|part| self.check(part))?;
                self.locals.truncate(outer);
            }
            Expr::Struct(_) | Expr::Unspecified => {
                return Err((id, "a policy cannot make a message or a struct".into()));
            }
            Expr::Literal(_) => {}
        }
        Ok(())
    }

    fn is_global(&self, expr: &IdedExpr, global: &str) -> bool {
        matches!(&expr.expr, Expr::Ident(name) if name == global && !self.locals.contains(name))
    }

    fn check_name(&mut self, name: &String) -> Result<(), String> {
        match name.as_str() {
            _ if self.locals.contains(name) => {}
            "authorizer" => return Err("`authorizer` asks the API server, and a policy has no network".into()),
            "namespaceObject" => self.reads_namespace = true,
            "variables" => self.variables.extend(0..self.names.len()),
            known if GLOBALS.contains(&known) || TYPES.contains(&known) => {}
            _ => return Err(format!("`{name}` is not declared; there are `{}`", GLOBALS.join("`, `"))),
        }
        Ok(())
    }

    fn check_call(&mut self, id: u64, call: &mut CallExpr) -> Result<(), Fault> {
        let namespace = match call.target.as_deref() {
            Some(IdedExpr { expr: Expr::Ident(name), .. })
                if self.check_name(name).is_err() && name != "authorizer" =>
            {
                Some(name)
            }
            _ => None,
        };
        let name = namespace.map_or(call.func_name.clone(), |namespace| format!("{namespace}.{}", call.func_name));
        if namespace.is_none() {
            call.target.iter_mut().try_for_each(|target| self.check(target))?;
        }
        let is_operator = !name.starts_with(|first: char| first.is_ascii_alphabetic());
        if !is_operator && self.env.function(&name).is_none() {
            return Err((id, format!("`{name}` is not among the functions that Plimsoll has")));
        }
        call.args.iter_mut().try_for_each(|argument| self.check(argument))?;
        let format = call.target.as_deref().map(|target| &target.expr).filter(|_| name == "format");
        if matches!(format, Some(Expr::Literal(LiteralValue::String(text))) if formats_fraction(text.inner())) {
            return Err((id, "Plimsoll cannot write `%f` or `%e` as the API server does; use `string()`".into()));
        }
        let (operand, wrapper) = match (call.args.as_mut_slice(), name.as_str()) {
            ([operand, _], operators::OPT_SELECT | operators::OPT_INDEX) => (operand, OPTIONAL_FIELD),
            ([list], "format") => (list, FORMAT_ARGUMENTS),
            _ => return Ok(()),
        };
        let args = vec![std::mem::take(operand)];
        *operand = IdedExpr { id, expr: Expr::Call(CallExpr { func_name: wrapper.into(), target: None, args }) };
        Ok(())
    }
}
