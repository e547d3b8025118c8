//! Edits of JSON and TOML settings, which must change nothing but what was asked.
#![no_main]

use hookwell_agents::install::{JsonText, TomlText};
use serde_json::json;

const KEY: &str = "added by the fuzzer";

libfuzzer_sys::fuzz_target!(|text: &str| {
    if text.contains(KEY) {
        return;
    }
    if let Ok(mut edited) = JsonText::parse("a.json".as_ref(), text)
        && let Ok(mut expected) = edited.value()
    {
        edited.push(&[KEY, "list"], &json!(1)).unwrap();
        expected[KEY] = json!({"list": [1]});
        assert_eq!(edited.value().unwrap(), expected);
        for key in expected.as_object().unwrap().clone().keys() {
            // A key may come twice.
            while edited.value().unwrap().get(key).is_some() {
                edited.remove(&[key]).unwrap();
            }
            expected.as_object_mut().unwrap().remove(key);
            assert_eq!(edited.value().unwrap(), expected);
        }
    }
    if let Ok(mut edited) = TomlText::parse("a.toml".as_ref(), text)
        && let Ok(mut expected) = edited.value()
    {
        edited.set(&[KEY], "key", 1).unwrap();
        expected[KEY] = json!({"key": 1});
        assert_eq!(TomlText::parse("a.toml".as_ref(), &edited.text()).unwrap().value().unwrap(), expected);
    }
});
