//! Writes a module out again in the forms on which regorus and OPA agree.
//!
//! Most of this is what OPA's own compiler does before it evaluates:
//!
//! | Written | Becomes | Or else regorus would |
//! |---|---|---|
//! | `not f(a.b)` | `t := a.b; not f(t)` | Find it true where `a.b` is undefined |
//! | `p contains a.b if { … }` | `p contains t if { …; t := a.b }` | Lose the other members where `a.b` is undefined |
//! | `p { … } { … }` | Two rules | Stop at the first body that holds |
//! | `{"a": x} := y`, `f(x, x)` | The match, and then a comparison | Match an object with more keys, or two values |
//! | `some x` | A new name for `x` | Fail the second time round a loop |
//! | `a + b`, `a in b`, `some a in b` | Calls of [`builtins`](crate::builtins) | Fail, or say `false`, where OPA is undefined |
//! | `data.inventory[…]` | A call of [`inventory`](crate::inventory) | Need the whole cluster |
//!
//! Each statement stays on its line, so that an error at run time names the user's own.

mod names;
mod pattern;
mod reference;
mod rule;
mod statement;
mod term;
mod writer;

pub(crate) use names::{Names, path_of};
pub(crate) use rule::lower;
pub(crate) use writer::restore_names;
