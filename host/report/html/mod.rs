//! One page that needs nothing else: no script, font or image, and a content security policy that allows none.
//!
//! maud escapes the markup in every value, and `page` spells out the control characters of the whole body. So no
//! template has to remember either, and one that wants a line break must write `br`.

mod clusters;
mod finding;
mod markup;
mod page;
mod sections;

pub(super) use page::write;
