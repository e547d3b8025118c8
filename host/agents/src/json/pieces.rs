//! Finds the text in a tool's response, whatever its shape, and puts new text in its place.

use std::ops::Range;

use serde_json::value::RawValue;

/// Keys whose values give a response its shape. An agent ignores a replacement in which they changed.
const TAGS: [&str; 6] = ["type", "mode", "status", "mimeType", "media_type", "kind"];
/// Keys whose values may be an image or the like, in base64.
const BLOBS: [&str; 3] = ["data", "base64", "blob"];
/// Keys whose objects are a tool's own data. Each is one piece, since a key may be a secret, or tell that its value is.
const STRUCTURED: [&str; 2] = ["structuredContent", "data"];

/// A response as JSON text, and where in it the pieces of text are.
#[derive(Clone, Debug)]
pub(crate) struct Pieces {
    json: String,
    literals: Vec<Range<usize>>,
}

impl Pieces {
    /// Scans valid JSON. It does not recurse, so no depth is too much.
    pub(crate) fn of(json: &str) -> (Self, Vec<String>) {
        let (mut literals, mut texts) = (Vec::new(), Vec::new());
        let (mut key, mut from) = ("", 0);
        while let Some(literal) = next_literal(json, from) {
            let follows_key = json[from..literal.start].trim() == ":";
            from = literal.end;
            if json[from..].trim_start().starts_with(':') {
                key = &json[literal.start + 1..literal.end - 1];
                if let Some(value) = STRUCTURED.contains(&key).then(|| container_after(json, from)).flatten() {
                    texts.push(json[value.clone()].into());
                    from = value.end;
                    literals.push(value);
                }
            } else if let Ok(text) = serde_json::from_str::<String>(&json[literal.clone()])
                && !(follows_key && is_not_text(key, &text))
            {
                literals.push(literal);
                texts.push(text);
            }
        }
        (Self { json: json.into(), literals }, texts)
    }

    /// The response in its own shape, with new text for each piece.
    pub(crate) fn with(&self, texts: &[String]) -> String {
        let (mut json, mut from) = (String::new(), 0);
        for (index, literal) in self.literals.iter().enumerate() {
            json += &self.json[from..literal.start];
            let text = texts.get(index).map_or("", String::as_str);
            json += &match self.json.as_bytes()[literal.start] {
                b'"' => serde_json::Value::from(text).to_string(),
                _ if serde_json::from_str::<&RawValue>(text).is_ok() => text.into(),
                b'[' => serde_json::json!([text]).to_string(),
                _ => serde_json::json!({"text": text}).to_string(),
            };
            from = literal.end;
        }
        json + &self.json[from..]
    }
}

/// The object or list that follows a key which ends here.
fn container_after(json: &str, key_end: usize) -> Option<Range<usize>> {
    let rest = json[key_end..].trim_start().strip_prefix(':')?.trim_start();
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
    let value = rest.starts_with(['{', '[']).then(|| values.next())??.ok()?;
    Some(json.len() - rest.len()..json.len() - rest.len() + value.get().len())
}

fn next_literal(json: &str, from: usize) -> Option<Range<usize>> {
    let bytes = json.as_bytes();
    let start = from + memchr::memchr(b'"', &bytes[from..])?;
    let mut end = start + 1;
    loop {
        end += memchr::memchr2(b'"', b'\\', bytes.get(end..)?)? + 1;
        if bytes[end - 1] == b'"' {
            return Some(start..end);
        }
        end += 1;
    }
}

/// The value's form is checked too, so that a secret under such a key still counts as text.
fn is_not_text(key: &str, value: &str) -> bool {
    let only = |extra: &[u8], class: fn(&u8) -> bool| value.bytes().all(|byte| class(&byte) || extra.contains(&byte));
    (TAGS.contains(&key) && value.len() <= 24 && only(b"_-/+", u8::is_ascii_lowercase))
        || (BLOBS.contains(&key) && value.len() > 512 && only(b"+/=", u8::is_ascii_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_replaced_and_the_shape_stays() {
        for (json, texts, replaced) in [
            (r#""a\"b\\""#, &["a\"b\\"][..], r#""A\"B\\""#),
            (
                r#"{"stdout": "a", "stderr": "", "n": 1e999}"#,
                &["a", ""],
                r#"{"stdout": "A", "stderr": "", "n": 1e999}"#,
            ),
            (r#"[{"type":"text","text":"a: \"b\""}]"#, &["a: \"b\""], r#"[{"type":"text","text":"A: \"B\""}]"#),
            (r#"{"type": ["a"], "mode": "Key1"}"#, &["a", "Key1"], r#"{"type": ["A"], "mode": "KEY1"}"#),
            ("null", &[], "null"),
        ] {
            let (pieces, found) = Pieces::of(json);
            assert_eq!(found, texts);
            assert_eq!(pieces.with(&found.iter().map(|text| text.to_uppercase()).collect::<Vec<_>>()), replaced);
        }
    }

    #[test]
    fn an_image_is_not_text() {
        let json = format!(r#"{{"data": "{}", "alt": "x"}}"#, "QUJD".repeat(200));
        assert_eq!(Pieces::of(&json).1, ["x"]);
    }

    #[test]
    fn a_tools_own_data_is_one_piece_with_its_keys() {
        let (pieces, found) = Pieces::of(r#"{"structuredContent": {"password": "a"}, "data" : [1], "text": "b"}"#);
        assert_eq!(found, [r#"{"password": "a"}"#, "[1]", "b"]);
        let new = pieces.with(&[r#"{"password": "x"}"#.into(), "cut [".into(), "y".into()]);
        assert_eq!(new, r#"{"structuredContent": {"password": "x"}, "data" : ["cut ["], "text": "y"}"#);
    }
}
