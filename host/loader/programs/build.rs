//! Has programs built into policies. One that cannot be built leaves its last good version in place.

use std::collections::{BTreeMap, btree_map::Entry};

use rayon::prelude::*;

use super::{
    pair::{Pairs, Program},
    part::Part,
};
use crate::{
    model::{Problem, ProblemKind},
    policy::{Policy, config::MAX_INSTANCES},
    sandbox::{Language, Sandbox},
};

/// The policies of some files, as they were last built.
#[derive(Default)]
pub(crate) struct Programs {
    pub prefers_rego: bool,
    parts: Vec<Part>,
    interpreters: BTreeMap<Language, Result<Policy, Problem>>,
    /// By the name of the policy.
    built: BTreeMap<String, Built>,
    notices: Vec<Problem>,
}

#[derive(Default)]
pub(crate) struct Built {
    pub last_good: Option<Policy>,
    /// Why the latest version did not load.
    pub error: Option<Problem>,
    /// What the last good version was built from.
    program: Option<Program>,
}

impl Programs {
    /// Builds what has changed since the last call.
    pub fn update(&mut self, parts: Vec<Part>, sandbox: &Sandbox) {
        if parts.len() == self.parts.len() && parts.iter().zip(&self.parts).all(|(new, old)| new.is_same(old)) {
            return;
        }
        let Pairs { programs, notices } = Pairs::of(&parts);
        (self.parts, self.notices) = (parts, notices);
        if programs.len() > MAX_INSTANCES {
            let message = format!("there are more than {MAX_INSTANCES} Constraints and bindings");
            let error = Some(Problem::new(ProblemKind::Limit, message));
            self.built.insert(String::new(), Built { error, ..Built::default() });
            return;
        }
        for language in programs.values().flatten().map(|program| program.language(self.prefers_rego)) {
            // Compiling uses every core by itself, so it comes before the programs spread out.
            if let Entry::Vacant(entry) = self.interpreters.entry(language) {
                entry.insert(sandbox.interpreter(language).and_then(|policy| policy.compile().map(|()| policy)));
            }
        }
        let mut earlier = std::mem::take(&mut self.built);
        let with_earlier = |(name, program)| (earlier.remove(&name).unwrap_or_default(), name, program);
        let pending: Vec<_> = programs.into_iter().map(with_earlier).collect();
        let build = |(earlier, name, program): (_, String, _)| (name.clone(), self.build(&name, program, earlier));
        self.built = pending.into_par_iter().map(build).collect();
    }

    fn build(&self, name: &str, program: Result<Program, Problem>, earlier: Built) -> Built {
        let program = match program {
            Ok(program) => program,
            Err(problem) => return Built { error: Some(problem), ..earlier },
        };
        if earlier.program.as_ref().is_some_and(|earlier| earlier.is_equivalent(&program)) {
            return Built { error: None, program: Some(program), ..earlier };
        }
        let Some(interpreter) = self.interpreters.get(&program.language(self.prefers_rego)) else { return earlier };
        match interpreter.clone().and_then(|interpreter| program.build(&interpreter, name, false)) {
            Ok(policy) => Built { last_good: Some(policy), error: None, program: Some(program) },
            Err(problem) => Built { error: Some(problem), ..earlier },
        }
    }

    /// Each policy, with its name.
    pub fn built(&self) -> impl Iterator<Item = (&String, &Built)> {
        self.built.iter()
    }

    pub fn notices(&self) -> &[Problem] {
        &self.notices
    }
}
