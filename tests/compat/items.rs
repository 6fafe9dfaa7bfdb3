//! Assertions about public items, which fail at compile time.
#![allow(unused_macros, reason = "the library and the SDK each use some")]

/// `implements!(Bounds => Type, ...)`: each type meets the bounds.
macro_rules! implements {
    (@bounds [$($bounds:tt)*] => $($type:ty),+) => {
        const _: () = {
            const fn check<T: $($bounds)*>() {}
            $(check::<$type>();)+
        };
    };
    (@bounds [$($bounds:tt)*] $next:tt $($rest:tt)*) => { implements!(@bounds [$($bounds)* $next] $($rest)*); };
    ($($tokens:tt)*) => { implements!(@bounds [] $($tokens)*); };
}

/// The struct has these public fields, of exactly these types. It may have more.
macro_rules! fields {
    ($struct:ty { $($field:ident: $type:ty),+ $(,)? }) => {
        $(const _: fn($struct) -> $type = |value| value.$field;)+
    };
}

/// The struct has these public fields and no others, so that callers can write it as a literal.
macro_rules! constructible {
    ($struct:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        const _: fn($($type),+) -> $struct = |$($field),+| $struct { $($field),+ };
    };
}

/// The enum has these variants and no others, so that callers can match it without a wildcard or cast it.
macro_rules! exhaustive {
    ($enum:ident { $($variant:ident = $discriminant:literal),+ $(,)? }) => {
        const _: fn($enum) = |($($enum::$variant)|+)| ();
        $(const _: () = assert!($enum::$variant as u8 == $discriminant);)+
    };
}
