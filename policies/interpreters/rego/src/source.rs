//! Parses one module of a template.

use std::num::{NonZeroU32, NonZeroUsize};

use plimsoll_sdk::prepared::Refusal;
use regorus::unstable::{Lexer, Module, Parser, Source, Span, Token, TokenKind};

/// The value that stands in the head of a partial set rule while it is parsed. See [`mend`].
pub(crate) const SET_MARKER: &str = "__set";

/// Rego, and the field of the program that holds it.
pub(crate) struct Code<'a> {
    pub path: String,
    pub text: &'a str,
}

impl Code<'_> {
    pub fn parse(&self, is_v1: bool) -> Result<Module, Refusal> {
        let parse = || {
            let source = self.source(mend(&self.source(self.text.into())?)?)?;
            let mut parser = Parser::new(&source)?;
            parser.set_max_col(NonZeroU32::MAX);
            if is_v1 {
                parser.enable_rego_v1()?;
            }
            parser.parse()
        };
        parse().map_err(|error| {
            let mut refusal = locate(&error, &self.path);
            if !is_v1
                && self.text.contains(" if ")
                && !self.text.contains("import rego.v1")
                && !self.text.contains("import future")
            {
                refusal.reason += "; for Rego v1, add `import rego.v1`, or `version: v1` to its source";
            }
            refusal
        })
    }

    fn source(&self, text: String) -> anyhow::Result<Source> {
        Source::from_contents_with_limits(self.path.clone(), text, NonZeroUsize::MAX, NonZeroUsize::MAX)
    }
}

/// Refuses the code at a span.
pub(crate) fn refuse(span: &Span, reason: impl Into<String>) -> Refusal {
    Refusal::new(span.source.file(), reason).at(span.line, span.col)
}

/// regorus gives an error's place only in its text, as `--> FILE:LINE:COLUMN` above a quote and `error: CAUSE`.
pub(crate) fn locate(error: &anyhow::Error, fallback_path: &str) -> Refusal {
    let text = format!("{error:#}");
    let cause = text.split_once("error: ").map_or(text.trim(), |(_, cause)| cause);
    let cause = cause.lines().next().unwrap_or_default().trim_end_matches(['.', ':']);
    // This one goes on to print every variable, with the user's object in them.
    let cause = cause.split(" (path ").next().unwrap_or_default();
    let place = text.split_whitespace().find_map(|word| {
        let (path, position) = word.split_once(':').filter(|(path, _)| path.starts_with('/'))?;
        let (line, column) = position.split_once(':')?;
        Some(Refusal::new(path, cause).at(line.parse().ok()?, column.parse().ok()?))
    });
    place.unwrap_or_else(|| Refusal::new(fallback_path, cause))
}

/// Rewrites what OPA parses and regorus does not. Every token stays on its line.
///
/// - A statement that starts with `(` would call the end of the line before it, so a `;` goes between them.
/// - A partial set rule with several bodies is refused, so it gets a value, which makes it a partial object rule.
fn mend(source: &Source) -> anyhow::Result<String> {
    let mut lexer = Lexer::new(source);
    lexer.set_max_col(NonZeroU32::MAX);
    let mut insertions = Vec::new();
    // The tokens outside any brackets, and those brackets themselves.
    let mut outermost = Vec::new();
    let mut depth = 0_usize;
    let mut previous: Option<Token> = None;
    loop {
        let token = lexer.next_token()?;
        let symbol = symbol_of(&token);
        if token.0 == TokenKind::Eof {
            break;
        }
        if let Some(before) =
            previous.as_ref().filter(|before| symbol == "(" && depth > 0 && ends_statement(before, &token))
        {
            insertions.push((before.1.end, ";".to_owned()));
        }
        depth = depth.saturating_sub(matches!(symbol, ")" | "]" | "}").into());
        if depth == 0 {
            outermost.push(token.clone());
        }
        depth += usize::from(matches!(symbol, "(" | "[" | "{" | "set("));
        previous = Some(token);
    }
    for [before, name, rest @ ..] in outermost.array_windows::<7>() {
        let starts_rule =
            name.0 == TokenKind::Ident && before.1.line < name.1.line && !symbol_of(before).ends_with('=');
        if starts_rule && rest.each_ref().map(symbol_of) == ["[", "]", "{", "}", "{"] {
            insertions.push((rest[1].1.end, format!(" = {SET_MARKER}")));
        }
    }
    insertions.sort();
    let mut text = source.contents().clone();
    for (at, inserted) in insertions.into_iter().rev() {
        text.insert_str(at as usize, &inserted);
    }
    Ok(text)
}

fn symbol_of(Token(kind, span): &Token) -> &str {
    if matches!(kind, TokenKind::String | TokenKind::RawString) { "" } else { span.text() }
}

/// Whether a token could be the last of a function's name, and is on an earlier line than the next.
fn ends_statement(token: &Token, next: &Token) -> bool {
    let is_name = token.0 == TokenKind::Ident && !matches!(token.1.text(), "as" | "if" | "in" | "not");
    token.1.line < next.1.line && (is_name || symbol_of(token) == "]")
}
