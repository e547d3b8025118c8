//! The settings that a manifest declares, and the user's values for them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::paths::patterns::{self, Manner};
use crate::{Error, Json};

/// One setting, as a manifest declares it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Setting {
    #[serde(rename = "type")]
    kind: Kind,
    /// The strings that it may be or hold. Empty means any.
    #[serde(default)]
    pub choices: Vec<String>,
    /// The least that a number may be.
    pub minimum: Option<f64>,
    /// The most that a number may be.
    pub maximum: Option<f64>,
    /// Its value unless the user gives one.
    pub default: Option<Value>,
    /// A list of paths that lets things through.
    #[serde(default)]
    allows: bool,
    /// A list of paths whose bare names count outside the workspace too.
    #[serde(default)]
    anywhere: bool,
    /// The keys of a table, or of each table in a list. Empty means any.
    #[serde(default)]
    pub fields: BTreeMap<String, Setting>,
    /// A field that each table must have.
    #[serde(default)]
    required: bool,
    /// One line.
    #[serde(default)]
    pub description: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Boolean,
    Integer,
    Number,
    String,
    StringList,
    PathList,
    Table,
    TableList,
}

impl Setting {
    pub(crate) fn check_itself(&self) -> Result<(), String> {
        if self.required { Err("only a table's field can be `required`".into()) } else { self.check_as_field() }
    }

    fn check_as_field(&self) -> Result<(), String> {
        if !self.fields.is_empty() && !matches!(self.kind, Kind::Table | Kind::TableList) {
            return Err("only tables have `fields`".into());
        }
        for (name, field) in &self.fields {
            field.check_as_field().map_err(|cause| format!("its field `{name}`: {cause}"))?;
        }
        if !self.choices.is_empty() && !matches!(self.kind, Kind::String | Kind::StringList) {
            return Err("only strings have `choices`".into());
        }
        if self.minimum.or(self.maximum).is_some() && !matches!(self.kind, Kind::Integer | Kind::Number) {
            return Err("only numbers have a `minimum` or `maximum`".into());
        }
        if self.path_manner().is_none() && (self.allows || self.anywhere) {
            return Err("only a `path-list` has `allows` or `anywhere`".into());
        }
        // The host looks on the disk for what such a list names, so only the user may fill it.
        if self.has_paths() && self.default.as_ref().is_some_and(|value| *value != Value::Array(Vec::new())) {
            return Err("the default of a `path-list` is the empty list, as is that of tables with one".into());
        }
        self.default.iter().try_for_each(|value| self.check(value)).map_err(|cause| format!("its default: {cause}"))
    }

    fn has_paths(&self) -> bool {
        self.path_manner().is_some() || self.fields.values().any(Self::has_paths)
    }

    /// Whether it is a list of paths that lets nothing through, so that more entries are only stricter.
    pub fn protects_paths(&self) -> bool {
        self.path_manner().is_some_and(|manner| !manner.allows)
    }

    /// How its entries are read, if it is a list of paths.
    pub(crate) fn path_manner(&self) -> Option<Manner> {
        matches!(self.kind, Kind::PathList).then_some(Manner { allows: self.allows, anywhere: self.anywhere })
    }

    /// Whether it holds strings, and none unless the user gives them.
    pub(crate) fn is_empty_text(&self) -> bool {
        let is_empty = |value: &Value| value == "" || value.as_array().is_some_and(Vec::is_empty);
        matches!(self.kind, Kind::String | Kind::StringList) && self.default.as_ref().is_none_or(is_empty)
    }

    fn check_fields(&self, table: &Map<String, Value>) -> Result<(), String> {
        for (name, value) in table.iter().filter(|_| !self.fields.is_empty()) {
            let checked = self.fields.get(name).map_or_else(|| Err(unknown(&self.fields)), |field| field.check(value));
            checked.map_err(|cause| format!("`{name}`: {cause}"))?;
        }
        let missing = self.fields.iter().find(|(name, field)| field.required && !table.contains_key(*name));
        missing.map_or(Ok(()), |(name, _)| Err(format!("`{name}` is missing")))
    }

    /// The value in force. The fields that a table leaves out have their defaults.
    fn value(&self, given: Option<&Value>) -> Option<Value> {
        let is_all_defaults = matches!(self.kind, Kind::Table) && self.fields.values().all(|field| !field.required);
        let empty = (is_all_defaults && !self.fields.is_empty()).then(|| Map::new().into());
        let mut value = given.or(self.default.as_ref()).cloned().or(empty)?;
        let tables = match &mut value {
            Value::Array(tables) => tables.as_mut_slice(),
            table => std::slice::from_mut(table),
        };
        for table in tables.iter_mut().filter_map(Value::as_object_mut) {
            for (name, field) in &self.fields {
                table.extend(field.value(table.get(name)).map(|value| (name.clone(), value)));
            }
        }
        Some(value)
    }

    /// Why a value does not fit it.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let (fits, expected) = match self.kind {
            Kind::Boolean => (value.is_boolean(), "true or false"),
            Kind::Integer => (value.is_i64(), "an integer"),
            Kind::Number => (value.is_number(), "a number"),
            Kind::String => (value.is_string(), "a string"),
            Kind::StringList | Kind::PathList => {
                (value.is_array() && items.iter().all(Value::is_string), "a list of strings")
            }
            Kind::Table => (value.is_object(), "a table"),
            Kind::TableList => (value.is_array() && items.iter().all(Value::is_object), "a list of tables"),
        };
        if !fits {
            return Err(format!("expected {expected}, found {value}"));
        }
        for entry in items.iter().filter_map(Value::as_str).filter(|_| self.path_manner().is_some()) {
            patterns::check(entry).map_err(|cause| format!("{entry:?} cannot match any path: {cause}"))?;
        }
        for (number, table) in (1..).zip(items.iter().filter_map(Value::as_object)) {
            let which = if value.is_array() { format!("table {number}: ") } else { String::new() };
            self.check_fields(table).map_err(|cause| which + &cause)?;
        }
        let chosen = |item: &&Value| self.choices.is_empty() || self.choices.iter().any(|choice| **item == **choice);
        match (value.as_f64(), self.minimum, self.maximum, items.iter().find(|item| !chosen(item))) {
            (Some(number), Some(least), ..) if number < least => {
                Err(format!("expected at least {least}, found {value}"))
            }
            (Some(number), _, Some(most), _) if number > most => Err(format!("expected at most {most}, found {value}")),
            (.., Some(item)) => Err(format!("expected one of {:?}, found {item}", self.choices)),
            _ => Ok(()),
        }
    }
}

fn unknown(declared: &BTreeMap<String, Setting>) -> String {
    format!("unknown; there are: {}", declared.keys().cloned().collect::<Vec<_>>().join(", "))
}

/// An extension's settings: the user's values over the defaults.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub values: Map<String, Value>,
    pub json: Json,
}

impl Settings {
    pub(crate) fn new(declared: &BTreeMap<String, Setting>, given: Map<String, Value>) -> Result<Self, Error> {
        for (name, value) in &given {
            let checked = match declared.get(name) {
                Some(setting) => setting.check(value),
                None if declared.is_empty() => Err("this extension has no settings".into()),
                None => Err(unknown(declared)),
            };
            checked.map_err(|cause| Error::Setting { name: name.clone(), cause })?;
        }
        let value = |(name, setting): (&String, &Setting)| Some((name.clone(), setting.value(given.get(name))?));
        let values: Map<_, _> = declared.iter().filter_map(value).collect();
        Ok(Self { json: Value::Object(values.clone()).into(), values })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn resolve(given: Value) -> Result<Value, String> {
        let declared = toml::from_str(
            r#"
            on = { type = "boolean", default = true }
            most = { type = "integer", minimum = 0, maximum = 3 }
            rule = { type = "string", choices = ["deny", "ask"], default = "deny" }
            names = { type = "string-list", choices = ["a", "b"] }
            "#,
        );
        let settings = Settings::new(&declared.unwrap(), given.as_object().unwrap().clone());
        settings.map(|settings| settings.values.into()).map_err(|error| error.to_string())
    }

    #[test]
    fn values_go_over_defaults() {
        assert_eq!(resolve(json!({})), Ok(json!({"on": true, "rule": "deny"})));
        assert_eq!(resolve(json!({"most": 3, "on": false})), Ok(json!({"most": 3, "on": false, "rule": "deny"})));
    }

    #[test]
    fn tables_are_checked_field_by_field_and_get_their_defaults() {
        let declared = toml::from_str(
            r#"
            free = { type = "table" }
            limits = { type = "table", fields.most = { type = "integer", default = 3 } }
            [rules]
            type = "table-list"
            fields = { program = { type = "string", required = true }, ask = { type = "boolean", default = false } }
            "#,
        );
        let resolve = |given: Value| {
            let settings = Settings::new(declared.as_ref().unwrap(), given.as_object().unwrap().clone());
            settings.map(|settings| Value::from(settings.values)).map_err(|error| error.to_string())
        };
        assert_eq!(resolve(json!({})), Ok(json!({"limits": {"most": 3}})));
        assert_eq!(
            resolve(json!({"free": {"a": [1]}, "limits": {"most": 4}, "rules": [{"program": "a"}]})),
            Ok(json!({"free": {"a": [1]}, "limits": {"most": 4}, "rules": [{"program": "a", "ask": false}]}))
        );
        for (given, expected) in [
            (json!({"rules": {"program": "a"}}), "setting `rules`: expected a list of tables, found"),
            (json!({"rules": [{"program": "a"}, {}]}), "setting `rules`: table 2: `program` is missing"),
            (json!({"rules": [{"programm": "a"}]}), "table 1: `programm`: unknown; there are: ask, program"),
            (json!({"limits": {"most": "4"}}), "setting `limits`: `most`: expected an integer"),
            (json!({"free": [{}]}), "setting `free`: expected a table"),
        ] {
            let error = resolve(given).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn a_wrong_value_is_named() {
        for (given, expected) in [
            (json!({"of": true}), "setting `of`: unknown; there are: most, names, on, rule"),
            (json!({"on": "yes"}), r#"setting `on`: expected true or false, found "yes""#),
            (json!({"most": 1.5}), "setting `most`: expected an integer, found 1.5"),
            (json!({"most": -1}), "setting `most`: expected at least 0, found -1"),
            (json!({"most": 4}), "setting `most`: expected at most 3, found 4"),
            (json!({"rule": "Deny"}), r#"setting `rule`: expected one of ["deny", "ask"], found "Deny""#),
            (json!({"names": "a"}), r#"setting `names`: expected a list of strings, found "a""#),
            (json!({"names": ["a", "c"]}), r#"setting `names`: expected one of ["a", "b"], found "c""#),
        ] {
            assert_eq!(resolve(given), Err(expected.into()));
        }
    }
}
