//! A key that takes one string or a list of them.

use std::ops::Deref;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Deserialize, JsonSchema, PartialEq)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Deref for Texts {
    type Target = [String];

    fn deref(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}
