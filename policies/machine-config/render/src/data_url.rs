//! Data URLs as Ignition reads them.
//!
//! The `data-url` crate decodes as a browser does, and forgives spaces, bad escapes and missing padding. Ignition
//! refuses those, so a URL is held to the stricter grammar first.

use std::fmt;

const MEDIA_TYPES: [&str; 9] = ["text", "image", "audio", "video", "application", "message", "multipart", "x-", "X-"];

/// The part of a data URL that is malformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed {
    Header,
    Base64,
    Escape,
    Character,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Header => "the data URL does not begin with a valid media type and a comma",
            Self::Base64 => "the data URL is not valid base64, padded and on one line",
            Self::Escape => "the data URL has a `%` that two hexadecimal digits do not follow",
            Self::Character => "the data URL has whitespace or another character that must be percent-encoded",
        })
    }
}

/// A well-formed data URL.
pub struct DataUrl<'a> {
    is_base64: bool,
    body: &'a str,
}

impl<'a> DataUrl<'a> {
    /// Checks the whole URL, without decoding it.
    pub fn parse(url: &'a str) -> Result<Self, Malformed> {
        let url = Self::split(url).ok_or(Malformed::Header)?;
        if url.is_base64 { check_base64(url.body) } else { check_escaped(url.body) }?;
        Ok(url)
    }

    pub fn decode(&self) -> Result<Vec<u8>, Malformed> {
        if self.is_base64 {
            return data_url::forgiving_base64::decode_to_vec(self.body.as_bytes()).or(Err(Malformed::Base64));
        }
        // The header is left out because a browser would end it at a comma inside quotes.
        let url = format!("data:,{}", self.body);
        let url = data_url::DataUrl::process(&url).or(Err(Malformed::Header))?;
        url.decode_to_vec().map(|(bytes, _fragment)| bytes).or(Err(Malformed::Escape))
    }

    fn split(url: &'a str) -> Option<Self> {
        let mut rest = url.strip_prefix("data:")?;
        if MEDIA_TYPES.iter().any(|media_type| rest.starts_with(media_type)) {
            let subtype = rest.trim_start_matches(is_token).strip_prefix('/')?;
            rest = subtype.trim_start_matches(is_token);
        }
        loop {
            if let Some(body) = rest.strip_prefix(',') {
                return Some(Self { is_base64: false, body });
            }
            if let Some(body) = rest.strip_prefix(";base64,") {
                return Some(Self { is_base64: true, body });
            }
            let value = after_token(rest.strip_prefix(';')?)?.strip_prefix('=')?;
            rest = match value.strip_prefix('"') {
                Some(quoted) => after_closing_quote(quoted)?,
                None => after_token(value)?,
            };
        }
    }
}

/// A character of a token, by RFC 2045.
fn is_token(character: char) -> bool {
    character.is_ascii_graphic() && !r#"()<>@,;:\"/[]?="#.contains(character)
}

fn after_token(text: &str) -> Option<&str> {
    text.strip_prefix(is_token).map(|rest| rest.trim_start_matches(is_token))
}

fn after_closing_quote(text: &str) -> Option<&str> {
    let mut characters = text.chars();
    loop {
        match characters.next().filter(|character| character.is_ascii() && !character.is_ascii_control())? {
            '"' => return Some(characters.as_str()),
            '\\' => drop(characters.next()),
            _ => {}
        }
    }
}

fn check_base64(body: &str) -> Result<(), Malformed> {
    let digits = body.strip_suffix("==").or_else(|| body.strip_suffix('=')).unwrap_or(body);
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    if body.len().is_multiple_of(4) && digits.bytes().all(is_digit) { Ok(()) } else { Err(Malformed::Base64) }
}

fn check_escaped(body: &str) -> Result<(), Malformed> {
    let mut rest = body.as_bytes();
    loop {
        rest = match rest {
            [] => return Ok(()),
            [b'%', high, low, rest @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => rest,
            [b'%', ..] => return Err(Malformed::Escape),
            [b'<' | b'>' | b'#' | b'"' | b'{' | b'}' | b'|' | b'\\' | b'^' | b'[' | b']' | b'`', ..] => {
                return Err(Malformed::Character);
            }
            [byte, rest @ ..] if byte.is_ascii_graphic() => rest,
            _ => return Err(Malformed::Character),
        };
    }
}
