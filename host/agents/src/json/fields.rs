//! Reads a JSON object one field at a time, so that a field that is new, odd or
//! deeply nested spoils no other.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

#[derive(Default)]
pub(crate) struct Fields<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, String> {
        // serde's message for a wrong type would quote the value.
        serde_json::from_str(text).map(Self).map_err(|error| match error.is_data() {
            true => "it is not a JSON object".into(),
            false => format!("it is not JSON: {error}"),
        })
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Each key with its JSON.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.get()))
    }

    /// Whether the key is there, even with a null.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// The object as text, with this JSON for one key.
    pub(crate) fn with(&self, key: &str, json: &str) -> String {
        let others = self.iter().filter(|(name, _)| *name != key);
        let member = |(name, json): (&str, &str)| format!("{}:{json}", serde_json::Value::from(name));
        format!("{{{}}}", others.chain([(key, json)]).map(member).collect::<Vec<_>>().join(","))
    }

    /// The empty key stands for an argument that a tool does not have, so no input can fill it.
    pub(crate) fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.get(key).copied().filter(|value| value.get() != "null" && !key.is_empty())
    }

    /// A field, if it is there and has this type.
    pub(crate) fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    /// A string field, unless it is empty.
    pub(crate) fn text(&self, key: &str) -> Option<String> {
        self.get::<String>(key).filter(|text| !text.is_empty())
    }

    /// A field that is a string, or a list of them.
    pub(crate) fn texts(&self, key: &str) -> Vec<String> {
        self.get(key).unwrap_or_else(|| self.text(key).into_iter().collect())
    }

    /// Gives the first field of each pair the second name, unless there is such a field.
    pub(crate) fn renamed(mut self, names: &[(&str, &str)]) -> Self {
        for (from, to) in names {
            self.raw(from).map(|value| self.0.entry((*to).into()).or_insert(value));
        }
        self
    }

    /// A string field without which the object cannot be judged.
    pub(crate) fn required(&self, key: &str) -> Result<String, String> {
        self.get(key).ok_or_else(|| format!("`{key}` is missing or not a string"))
    }

    pub(crate) fn object(&self, key: &str) -> Option<Self> {
        Self::parse(self.raw(key)?.get()).ok()
    }
}
