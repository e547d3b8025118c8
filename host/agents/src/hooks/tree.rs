//! A settings file's values with their lines, whether it is JSON or TOML.

use hookwell_host::syntax::toml_cause;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Problem;

pub(super) struct Node {
    pub line: usize,
    pub value: Value,
}

pub(super) enum Value {
    Text(String),
    Number(f64),
    Flag(bool),
    List(Vec<Node>),
    /// Each member has its key's line. A key may come twice.
    Table(Vec<(String, Node)>),
    Other,
}

impl Node {
    pub(super) fn members(&self) -> &[(String, Self)] {
        if let Value::Table(members) = &self.value { members } else { &[] }
    }

    /// Of two members with one key, the last counts.
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().rfind(|(name, _)| name == key).map(|(_, node)| node)
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub(super) fn list(&self) -> Option<&[Self]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    /// Every `command` at or below this node.
    pub(super) fn commands(&self) -> Vec<&str> {
        let below = self.members().iter().map(|(_, node)| node).chain(self.list().unwrap_or_default());
        self.get("command").and_then(Self::text).into_iter().chain(below.flat_map(Self::commands)).collect()
    }
}

/// Where each line of a text starts.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(at, _)| at).collect())
    }

    fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&end| end < offset) + 1
    }
}

/// Parses JSON, with or without comments and trailing commas. A blank file has no value.
pub(super) fn json(text: &str, comments: bool, trailing_commas: bool) -> Result<Option<Node>, Problem> {
    let options =
        ParseOptions { allow_comments: comments, allow_trailing_commas: trailing_commas, ..crate::json::AS_EDITED };
    let text = &*crate::json::without_lone_surrogates(text);
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)
        .map_err(|error| Problem::fatal(error.line_display(), error.kind().to_string()))?;
    Ok(parsed.value.map(|value| from_json(value.start(), value, &Lines::of(text))))
}

fn from_json(offset: usize, value: ast::Value<'_>, lines: &Lines) -> Node {
    let member =
        |member: ast::ObjectProp<'_>| (member.name.into_string(), from_json(member.range.start, member.value, lines));
    let value = match value {
        ast::Value::StringLit(text) => Value::Text(text.value.into()),
        ast::Value::NumberLit(number) => number.value.parse().map_or(Value::Other, Value::Number),
        ast::Value::BooleanLit(flag) => Value::Flag(flag.value),
        ast::Value::Array(list) => {
            Value::List(list.elements.into_iter().map(|it| from_json(it.start(), it, lines)).collect())
        }
        ast::Value::Object(table) => Value::Table(table.properties.into_iter().map(member).collect()),
        ast::Value::NullKeyword(_) => Value::Other,
    };
    Node { line: lines.at(offset), value }
}

pub(super) fn toml(text: &str) -> Result<Node, Problem> {
    let lines = Lines::of(text);
    let table = DeTable::parse(text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        Problem::fatal(lines.at(span.start), toml_cause(error.message(), text, span))
    })?;
    Ok(from_toml(0, DeValue::Table(table.into_inner()), &lines))
}

fn from_toml(offset: usize, value: DeValue<'_>, lines: &Lines) -> Node {
    let item = |item: Spanned<DeValue<'_>>| from_toml(item.span().start, item.into_inner(), lines);
    let value = match value {
        DeValue::String(text) => Value::Text(text.into()),
        DeValue::Integer(number) => {
            i64::from_str_radix(number.as_str(), number.radix()).map_or(Value::Other, |it| Value::Number(it as f64))
        }
        DeValue::Float(number) => number.as_str().parse().map_or(Value::Other, Value::Number),
        DeValue::Boolean(flag) => Value::Flag(flag),
        DeValue::Array(list) => Value::List(list.into_iter().map(item).collect()),
        DeValue::Table(table) => {
            let entries = table.into_iter().map(|(key, value)| (key.span().start, key, value.into_inner()));
            Value::Table(entries.map(|(at, key, it)| (key.get_ref().to_string(), from_toml(at, it, lines))).collect())
        }
        DeValue::Datetime(_) => Value::Other,
    };
    Node { line: lines.at(offset), value }
}
