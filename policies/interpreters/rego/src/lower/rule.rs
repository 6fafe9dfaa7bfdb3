//! Lowers a module's rules.

use plimsoll_sdk::prepared::Refusal;
use regorus::unstable::{Expr, Module, Ref, Rule, RuleBody, RuleHead};

use super::{
    names::{Names, imports_of, package_of, quoted, variables_of},
    writer::{Text, Writer, break_lines, on_line_of, rule_name_of},
};
use crate::{inventory::Usage, source::SET_MARKER};

/// A module in Rego v1, and what it reads of the inventory.
pub(crate) struct Lowered {
    pub text: String,
    pub inventory: Vec<Usage>,
}

pub(crate) fn lower<'a>(module: &'a Module, names: &'a Names) -> Result<Lowered, Refusal> {
    let mut writer = Writer::new(names, package_of(module), imports_of(module)?);
    let mut text = format!("package {} ", module.package.refr.span().text());
    for rule in &module.policy {
        text += &writer.rule(rule)?;
    }
    Ok(Lowered { text: break_lines(&text), inventory: writer.inventory })
}

/// A rule's head, whichever way it was written.
struct Head<'a> {
    name: &'a Expr,
    parameters: Option<&'a [Ref<Expr>]>,
    output: Output<'a>,
}

#[derive(Clone, Copy)]
enum Output<'a> {
    /// `None` for `true`.
    Value(Option<&'a Expr>),
    Member(&'a Expr),
    /// `p.q { … }` in Rego v0, which adds `"q"` to the set `p`.
    Field(&'a str),
}

impl<'a> Head<'a> {
    fn of(head: &'a RuleHead) -> Self {
        let (name, parameters, output) = match head {
            RuleHead::Func { refr, args, assign, .. } => {
                (&**refr, Some(args.as_slice()), Output::Value(assign.as_ref().map(|assign| &*assign.value)))
            }
            RuleHead::Set { refr, key: Some(key), .. } => (&**refr, None, Output::Member(key)),
            RuleHead::Set { refr, key: None, .. } => match &**refr {
                Expr::RefDot { refr, field, .. } => (&**refr, None, Output::Field(field.0.text())),
                other => (other, None, Output::Value(None)),
            },
            RuleHead::Compr { refr, assign, .. } => match (&**refr, assign.as_ref().map(|assign| &*assign.value)) {
                (Expr::RefBrack { refr, index, .. }, Some(value)) if value.span().text() == SET_MARKER => {
                    (&**refr, None, Output::Member(index))
                }
                (name, value) => (name, None, Output::Value(value)),
            },
        };
        Self { name, parameters, output }
    }
}

impl<'a> Writer<'a> {
    fn rule(&mut self, rule: &'a Rule) -> Result<String, Refusal> {
        let (span, head, bodies) = match rule {
            Rule::Spec { span, head, bodies } => (span, Head::of(head), bodies),
            Rule::Default { span, refr, args, value, .. } => {
                let parameters =
                    if args.is_empty() { String::new() } else { format!("({})", vec!["_"; args.len()].join(", ")) };
                return Ok(format!(
                    "{}default {}{parameters} := {} ",
                    on_line_of(span),
                    refr.span().text(),
                    self.term(value)?
                ));
            }
        };
        let parameters = Vec::from_iter(head.parameters.into_iter().flatten().map(|parameter| &**parameter));
        let declared = Vec::from_iter(parameters.iter().flat_map(|parameter| variables_of(parameter)));
        let definitions = self.scoped(&declared, |writer| {
            let (written, checks) = writer.parameters(&parameters)?;
            writer.bound.extend(&declared);
            let signature = head.parameters.map(|_| format!("({written})")).unwrap_or_default();
            writer.definitions(
                &head,
                &signature,
                &String::from_iter(checks.into_iter().map(|check| check + "; ")),
                bodies,
            )
        });
        Ok(on_line_of(span) + &definitions?)
    }

    /// Each body but an `else` gets a head of its own. `checks` are the statements that every body starts with.
    fn definitions(&mut self, head: &Head<'a>, signature: &str, checks: &str, bodies: &'a [RuleBody]) -> Text {
        let mut text = String::new();
        for body in bodies.iter().map(Some).chain(bodies.is_empty().then_some(None)) {
            let (head, body) = self.body(body.map(|body| &*body.query), |writer, tail| {
                let (name, output) = match body.filter(|body| body.is_else) {
                    Some(body) => ("else".into(), Output::Value(body.assign.as_ref().map(|assign| &*assign.value))),
                    None => (writer.rule_name(head.name, tail)? + signature, head.output),
                };
                Ok(match output {
                    Output::Value(None) => format!("{name} = true"),
                    Output::Value(Some(value)) => format!("{name} = {}", writer.output(value, tail)?),
                    Output::Member(member) => format!("{name} contains {}", writer.output(member, tail)?),
                    Output::Field(field) => format!("{name} contains {}", quoted(field)),
                })
            })?;
            text += &format!("{head} if {{ {checks}{body} }} ");
        }
        Ok(text)
    }

    fn rule_name(&mut self, name: &'a Expr, tail: &mut Vec<String>) -> Result<String, Refusal> {
        Ok(match name {
            Expr::RefDot { refr, field, .. } => format!("{}.{}", self.rule_name(refr, tail)?, field.0.text()),
            Expr::RefBrack { refr, index, .. } => {
                format!("{}[{}]", self.rule_name(refr, tail)?, self.output(index, tail)?)
            }
            _ => rule_name_of(name.span().text()),
        })
    }
}
