//! JSON-RPC 2.0, one message a line.

use std::io::{self, BufRead, Read, Write};

use hookwell_agents::{MAX_EVENT, without_lone_surrogates};
use hookwell_runtime::serve::Fault;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// A request, or with no id a notification.
pub(super) struct Message {
    pub id: Option<Value>,
    pub method: String,
    pub params: Box<RawValue>,
}

/// As much of a message as could be read. An error can then name the request that it answers.
#[derive(Default)]
struct Fields {
    version: Option<String>,
    id: Option<Value>,
    method: Option<String>,
    params: Option<Box<RawValue>>,
}

impl<'de> Visitor<'de> for &mut Fields {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("one request, as an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "jsonrpc" => self.version = Some(map.next_value()?),
                "id" => self.id = Some(map.next_value()?),
                "method" => self.method = Some(map.next_value()?),
                "params" => self.params = map.next_value()?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

/// The next message, or its id and why it is none. `None` at the end of the input.
pub(super) fn read(input: &mut impl BufRead) -> Option<Result<Message, (Value, Fault)>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        input.take(MAX_EVENT as u64 + 1).read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
    }
    let is_too_large = line.len() > MAX_EVENT && !line.ends_with(b"\n");
    if is_too_large {
        input.skip_until(b'\n').ok()?;
    }
    let (text, mut fields) = (String::from_utf8_lossy(&line), Fields::default());
    let mended = without_lone_surrogates(&text);
    let mut json = serde_json::Deserializer::from_str(mended.trim_start_matches('\u{feff}'));
    let parsed = json.deserialize_map(&mut fields).and_then(|()| json.end());
    let is_id = fields.id.as_ref().is_none_or(|id| id.is_number() || id.is_string() || id.is_null());
    let fault = match (parsed, fields.method, fields.version.as_deref()) {
        _ if is_too_large => Fault::Request(format!("the message is larger than {} MiB", MAX_EVENT >> 20)),
        _ if matches!(text, std::borrow::Cow::Owned(_)) => Fault::Unreadable("the message is not UTF-8".into()),
        (Err(error), ..) if error.is_data() => Fault::Request(error.to_string()),
        (Err(error), ..) => Fault::Unreadable(format!("the message is not JSON: {error}")),
        (Ok(()), Some(method), Some("2.0")) if is_id => {
            let params = fields.params.unwrap_or_else(|| RawValue::from_string("{}".into()).expect("it is JSON"));
            return Some(Ok(Message { id: fields.id, method, params }));
        }
        _ => {
            Fault::Request(r#"a request has "jsonrpc": "2.0", a `method`, and a number or a string as its `id`"#.into())
        }
    };
    Some(Err((fields.id.filter(|_| is_id).unwrap_or_default(), fault)))
}

/// Writes an answer in one piece. A client that has gone is noticed at the input.
pub(super) fn answer(id: &Value, result: Result<Box<RawValue>, Fault>) {
    let line = match result {
        Ok(result) => format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"result\":{}}}\n", result.get()),
        Err(fault) => {
            let error = json!({"code": fault.code(), "message": fault.to_string()});
            format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "error": error}))
        }
    };
    let _ = io::stdout().lock().write_all(line.as_bytes());
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn no_line_harms_the_next(noise: Vec<u8>, cut in 0..60_usize) {
            let good = br#"{"jsonrpc": "2.0", "id": 7, "method": "ping", "params": {"a": "b"}}"#;
            let input = [&good[..cut], &noise, b"\n", good].concat();
            let mut input = input.as_slice();
            let last = std::iter::from_fn(|| read(&mut input)).last().unwrap().ok().unwrap();
            prop_assert_eq!((last.id, last.method, last.params.get()), (Some(7.into()), "ping".into(), r#"{"a": "b"}"#));
        }
    }
}
