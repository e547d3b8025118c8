//! Compares what a scenario expects with what happened.

use hookwell_host::text::cut_middle;
use serde_json::{Map, Value};
use similar::TextDiff;

/// Of one line of a diff.
const MAX_WIDTH: usize = 400;
const MAX_LINES: usize = 60;

/// Every place at which `actual` does not fit `expected`, each as a heading and a diff.
///
/// A table is about the keys that it names, unless it is empty. `false` fits what is missing too. For a text, a
/// table with `contains` or `lacks` is about its parts.
pub(crate) fn differences(path: &str, expected: &Value, actual: &Value) -> Vec<String> {
    match (expected, actual) {
        (Value::Object(table), Value::String(text)) if is_about_parts(table) => {
            let parts = |key| table.get(key).into_iter().flat_map(one_or_more).filter_map(Value::as_str);
            let missing = parts("contains").filter(|part| !text.contains(part)).map(|part| ("does not contain", part));
            let present = parts("lacks").filter(|part| text.contains(part)).map(|part| ("contains", part));
            let describe = |(verb, part)| format!("{path} {verb} {}:\n{}", brief(&Value::from(part)), quoted(text));
            missing.chain(present).map(describe).collect()
        }
        (Value::Object(table), Value::Object(actual)) if !table.is_empty() => {
            let at = |(key, expected): (&String, _)| {
                differences(&format!("{path}.{key}"), expected, actual.get(key).unwrap_or_default())
            };
            table.iter().flat_map(at).collect()
        }
        (Value::Array(items), Value::Array(actual)) if items.len() == actual.len() => {
            let at = |(index, (expected, actual))| differences(&format!("{path}[{index}]"), expected, actual);
            items.iter().zip(actual).enumerate().flat_map(at).collect()
        }
        (Value::Bool(false), Value::Null) => Vec::new(),
        // Languages differ in whether they write 2 or 2.0.
        (Value::Number(one), Value::Number(other))
            if one.is_f64() != other.is_f64() && one.as_f64() == other.as_f64() =>
        {
            Vec::new()
        }
        _ if expected == actual => Vec::new(),
        _ => vec![format!("{path} differs (- expected, + actual):\n{}", diff(expected, actual))],
    }
}

fn one_or_more(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn is_about_parts(table: &Map<String, Value>) -> bool {
    let has_texts = |value| !one_or_more(value).is_empty() && one_or_more(value).iter().all(Value::is_string);
    !table.is_empty() && table.iter().all(|(key, value)| matches!(&**key, "contains" | "lacks") && has_texts(value))
}

/// A value on one short line.
pub(crate) fn brief(value: &Value) -> String {
    cut_middle(&value.to_string(), MAX_WIDTH).into_owned()
}

/// A text of the extension's, set off from ours.
pub(crate) fn quoted(text: &str) -> String {
    abridged(text.lines().map(|line| format!("| {}", cut_middle(line, MAX_WIDTH))).collect())
}

fn abridged(mut lines: Vec<String>) -> String {
    if lines.len() > MAX_LINES {
        let left_out = MAX_LINES / 2..lines.len() - MAX_LINES / 2;
        lines.splice(left_out.clone(), [format!("[{} lines left out]", left_out.len())]);
    }
    lines.join("\n")
}

fn diff(expected: &Value, actual: &Value) -> String {
    let [expected, actual] = [expected, actual].map(|value| match value {
        Value::Null => "(nothing)\n".into(),
        // Each line is quoted, so that a space or a line end at its end shows.
        Value::String(text) if !text.is_empty() => {
            text.split_inclusive('\n').map(|line| format!("{line:?}\n")).collect()
        }
        other => format!("{other:#}\n"),
    });
    // Of lines that are too long to show, the part that matters is where they part.
    let common = expected.bytes().zip(actual.bytes()).take_while(|(one, other)| one == other).count();
    let column =
        common - expected.as_bytes()[..common].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let window = |line: &str| match column.checked_sub(MAX_WIDTH / 4).filter(|_| line.len() > MAX_WIDTH) {
        Some(skipped) => format!("[…] {}", cut_middle(&line[line.floor_char_boundary(skipped)..], MAX_WIDTH)),
        None => cut_middle(line, MAX_WIDTH).into_owned(),
    };
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&expected, &actual);
    let changes = diff.grouped_ops(3).into_iter().flatten().flat_map(|op| diff.iter_changes(&op).collect::<Vec<_>>());
    abridged(changes.map(|change| format!("{} {}", change.tag(), window(change.value().trim_end()))).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn what_fits_and_what_does_not() {
        for (expected, actual, fits) in [
            (json!({"a": 1}), json!({"a": 1, "b": 2}), true),
            (json!({"a": 1}), json!({"b": 1}), false),
            (json!({}), json!({}), true),
            (json!({}), json!({"a": 1}), false),
            (json!({"a": false}), json!({}), true),
            (json!(false), json!(""), false),
            (json!([1]), json!([1, 2]), false),
            (json!([{"contains": "b"}]), json!(["abc"]), true),
            (json!({"contains": ["a", "x"]}), json!("abc"), false),
            (json!({"contains": "a", "lacks": "x"}), json!("abc"), true),
            (json!({"lacks": "b"}), json!("abc"), false),
            (json!({"lacks": "b"}), json!(null), false),
            (json!({"contians": "a"}), json!("abc"), false),
            (json!({"contains": 1}), json!("abc"), false),
            (json!({"contains": []}), json!("abc"), false),
            (json!({"contains": "a"}), json!({"contains": "a"}), true),
            (json!(2), json!(2.0), true),
            (json!(9007199254740993u64), json!(9007199254740992u64), false),
            (json!(2), json!("2"), false),
        ] {
            assert_eq!(differences("x", &expected, &actual).is_empty(), fits, "{expected} and {actual}");
        }
    }

    #[test]
    fn a_diff_has_the_lines_that_differ() {
        let found = differences("x", &json!({"text": "a\nb\n"}), &json!({"text": "a\nb"}));
        assert_eq!(found, ["x.text differs (- expected, + actual):\n  \"a\\n\"\n- \"b\\n\"\n+ \"b\""]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_diff_of_long_texts_is_short_and_shows_where_they_part(before in 0usize..2000, after in 0usize..2000) {
            let text = |middle| Value::from(format!("{}{middle}{}", "é".repeat(before), "ü".repeat(after)));
            let diff = diff(&text("èone"), &text("êother"));
            prop_assert!(diff.contains("èone") && diff.contains("êother") && diff.len() < 3 * MAX_WIDTH, "{diff}");
        }
    }
}
