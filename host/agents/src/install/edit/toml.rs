//! Edits TOML.

use std::path::{Path, PathBuf};

use hookwell_host::files::{FileError, Result};
use hookwell_host::syntax::toml_cause;
use toml_edit::{Decor, DocumentMut, Item, Table, TableLike};

use super::{newline, split_bom};

pub struct TomlText {
    path: PathBuf,
    document: DocumentMut,
    bom: &'static str,
    original: String,
    /// The same in toml_edit's own writing, which ends every line with `\n` and gathers dotted keys.
    unchanged: String,
}

fn comments(decor: &Decor) -> Option<&str> {
    decor.prefix()?.as_str().filter(|above| above.contains('#'))
}

impl TomlText {
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let (bom, text) = split_bom(text);
        let document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
            let span = error.span().unwrap_or_default();
            FileError::at(path, text, span.start, toml_cause(error.message(), text, span))
        })?;
        Ok(Self { path: path.into(), unchanged: document.to_string(), document, bom, original: text.into() })
    }

    /// The new text, if it differs.
    pub fn changed(&self) -> Option<String> {
        let text = self.document.to_string();
        let meaning = |text: &str| text.parse::<toml::Table>().ok();
        (text != self.unchanged).then(|| {
            let spliced = self.spliced(&text).filter(|spliced| meaning(spliced) == meaning(&text));
            self.bom.to_owned() + &spliced.unwrap_or_else(|| self.with_own_newlines(text.lines()))
        })
    }

    pub fn text(&self) -> String {
        self.changed().unwrap_or_else(|| self.bom.to_owned() + &self.original)
    }

    /// The original with only those lines replaced that the edits changed.
    fn spliced(&self, edited: &str) -> Option<String> {
        let (old, new): (Vec<_>, Vec<_>) = (self.unchanged.lines().collect(), edited.lines().collect());
        let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
        // A file that does not end its last line is given that end for now.
        let end = if self.original.is_empty() || self.original.ends_with('\n') { "" } else { newline(&self.original) };
        let whole = self.original.clone() + end;
        let own: Vec<_> = whole.split_inclusive('\n').collect();
        let middle = self.with_own_newlines(new[head..new.len() - tail].iter().copied());
        let spliced = own.get(..head)?.concat() + &middle + &own.get(old.len() - tail..)?.concat();
        Some(spliced.strip_suffix(end).unwrap_or(&spliced).into())
    }

    fn with_own_newlines<'a>(&self, lines: impl Iterator<Item = &'a str>) -> String {
        let newline = newline(&self.original);
        lines.flat_map(|line| [line, newline]).collect()
    }

    pub fn value(&self) -> Result<serde_json::Value> {
        toml::from_str(&self.document.to_string()).map_err(|error| FileError::invalid(&self.path, error))
    }

    /// A value in toml_edit's form.
    fn editable(&self, value: impl serde::Serialize) -> Result<toml_edit::Value> {
        let value = toml::Value::try_from(value).map_err(|error| FileError::invalid(&self.path, error))?;
        value.to_string().parse().map_err(|error| FileError::invalid(&self.path, error))
    }

    /// Sets a key in the table at `path`, which is made if need be. A comment after the old value stays.
    pub fn set(&mut self, path: &[&str], key: &str, value: impl serde::Serialize) -> Result<()> {
        let unchanged = path.iter().chain([&key]).try_fold(self.value()?, |mut at, key| Some(at.get_mut(key)?.take()));
        if unchanged == Some(serde_json::json!(value)) {
            return Ok(());
        }
        let mut value = self.editable(value)?;
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for name in path {
            let mut new = Table::new();
            new.set_implicit(true);
            if !table.contains_key(name) {
                table.insert(name, new.into());
            }
            let inner = table.get_mut(name).and_then(Item::as_table_like_mut);
            table = inner.ok_or_else(|| FileError::invalid(&self.path, format!("`{name}` is not a table")))?;
        }
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(key, value.into())),
        }
        Ok(())
    }

    /// Removes a key from the table at `path`, and tells whether it was there.
    pub fn remove(&mut self, path: &[&str], key: &str) -> bool {
        let Some(table) = self.item(path).and_then(Item::as_table_like_mut) else { return false };
        let above = table.key(key).and_then(|key| comments(key.leaf_decor())).map(String::from);
        let before = table.iter().take_while(|(name, _)| *name != key).filter(|(_, it)| it.is_value()).last();
        let (before, removed) = (before.map(|(name, _)| name.to_owned()), table.remove(key));
        match (above, before.and_then(|name| table.get_mut(&name)?.as_value_mut())) {
            // They keep their place, at the end of the line before.
            (Some(above), Some(value)) => {
                let own = value.decor().suffix().and_then(|it| it.as_str()).unwrap_or_default();
                let suffix = format!("{own}\n{}", above.trim_end());
                value.decor_mut().set_suffix(suffix);
            }
            (above, _) => self
                .keep_comments(above.as_deref().or(removed.as_ref().and_then(|it| comments(it.as_table()?.decor())))),
        }
        removed.is_some()
    }

    /// Removes an item from a list of strings at the top of the file.
    pub fn remove_from_list(&mut self, key: &str, item: &str) -> bool {
        let Some(list) = self.document.get_mut(key).and_then(Item::as_array_mut) else { return false };
        let before = list.len();
        list.retain(|value| value.as_str() != Some(item));
        list.len() < before
    }

    /// Adds a table to a list of tables at the top of the file, which is made if need be.
    pub fn push_table(&mut self, key: &str, fields: impl serde::Serialize) -> Result<()> {
        let mut table = Table::new();
        for (key, value) in toml::Table::try_from(fields).map_err(|error| FileError::invalid(&self.path, error))? {
            table.insert(&key, self.editable(value)?.into());
        }
        match self.document.entry(key).or_insert(Item::ArrayOfTables(Default::default())) {
            Item::ArrayOfTables(tables) => tables.push(table),
            Item::Value(toml_edit::Value::Array(list)) => list.push_formatted(table.into_inline_table().into()),
            _ => return Err(FileError::invalid(&self.path, format!("`{key}` is not a list"))),
        }
        Ok(())
    }

    /// Removes an item from a list at the top of the file.
    pub fn remove_item(&mut self, key: &str, index: usize) {
        match self.document.get_mut(key) {
            Some(Item::ArrayOfTables(tables)) => {
                let removed = tables.remove(index);
                self.keep_comments(comments(removed.decor()));
            }
            Some(Item::Value(toml_edit::Value::Array(list))) => {
                // What stands before the closing bracket belongs to the last item.
                let removed = list.remove(index);
                if let Some(end) = removed.decor().suffix().filter(|_| index == list.len() && !list.trailing_comma()) {
                    let ends = [end, list.trailing()].map(|it| it.as_str().unwrap_or_default()).concat();
                    list.set_trailing(ends);
                }
            }
            _ => {}
        }
    }

    /// The comments above what is removed may be about the whole file, or about what stands before it.
    fn keep_comments(&mut self, comments: Option<&str>) {
        if let Some(comments) = comments {
            let trailing = comments.to_owned() + self.document.trailing().as_str().unwrap_or_default();
            self.document.set_trailing(trailing);
        }
    }

    fn item(&mut self, path: &[&str]) -> Option<&mut Item> {
        path.iter().try_fold(self.document.as_item_mut(), |item, name| item.as_table_like_mut()?.get_mut(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_added_and_removed_without_a_trace() {
        for text in [
            "",
            "# only a comment\n",
            "model = 'x'   # mine\n\n[servers.other]\ncommand = \"y\"\n# the end\n",
            "\u{feff}a = 1\r\n\r\n[b]\r\nc = [\r\n  1,\r\n]\r\n",
            "servers.other.command = \"y\"\n",
        ] {
            let mut edited = TomlText::parse(Path::new("x"), text).unwrap();
            edited.set(&["servers", "ours"], "args", ["a \"b\"\\"]).unwrap();
            let mut again = TomlText::parse(Path::new("x"), &edited.changed().unwrap()).unwrap();
            assert_eq!(again.value().unwrap()["servers"]["ours"]["args"][0], "a \"b\"\\");
            again.set(&["servers", "ours"], "args", ["a \"b\"\\"]).unwrap();
            assert_eq!(again.changed(), None);
            assert!(again.remove(&["servers"], "ours"));
            assert_eq!(again.changed().unwrap(), text);
        }
    }

    #[test]
    fn an_inline_table_and_a_comment_survive_a_change() {
        let mut text = TomlText::parse(Path::new("x"), "a = { b = 1 }\n[c]\non = true # why\n").unwrap();
        text.set(&["a", "new"], "on", false).unwrap();
        text.set(&["c"], "on", false).unwrap();
        assert_eq!(text.value().unwrap(), serde_json::json!({"a": {"b": 1, "new": {"on": false}}, "c": {"on": false}}));
        assert!(text.changed().unwrap().ends_with("on = false # why\n"));
    }
}
