//! Finds the text in a tool's response, whatever its shape, and puts new text in its place.

use std::ops::Range;

/// Keys whose values give a response its shape. An agent ignores a replacement in which they changed.
const TAGS: [&str; 6] = ["type", "mode", "status", "mimeType", "media_type", "kind"];
/// Keys whose values may be an image or the like, in base64.
const BLOBS: [&str; 3] = ["data", "base64", "blob"];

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
            json += &serde_json::Value::from(texts.get(index).map_or("", String::as_str)).to_string();
            from = literal.end;
        }
        json + &self.json[from..]
    }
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
}
