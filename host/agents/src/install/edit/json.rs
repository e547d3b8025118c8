//! Edits JSON by splicing its text, so that a removal exactly undoes an addition.
//!
//! A path is a list of keys, with an array's index as a number in text.

use std::ops::Range;
use std::path::{Path, PathBuf};

use hookwell_host::files::{FileError, Result};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

use super::{newline, split_bom};
use crate::json::{AS_EDITED as OPTIONS, without_lone_surrogates};

/// Either ends a line comment.
const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub struct JsonText {
    path: PathBuf,
    bom: &'static str,
    text: String,
    was_blank: bool,
}

/// Where a value is, and its members or elements, if it has any, with the commas after them.
struct Found {
    /// Its first character, which tells its type.
    opener: u8,
    range: Range<usize>,
    children: Vec<Child>,
}

struct Child {
    range: Range<usize>,
    comma: Option<usize>,
}

impl JsonText {
    /// A blank file counts as an empty object.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let (bom, text) = split_bom(text);
        let mut parsed = Self { path: path.into(), bom, text: text.into(), was_blank: false };
        match parsed.find(&[])? {
            Some(Found { opener: b'{', .. }) => {}
            Some(other) => return Err(FileError::at(path, text, other.range.start, "expected an object, in braces")),
            None => (parsed.text, parsed.was_blank) = (format!("{{}}{}{text}", newline(text)), true),
        }
        Ok(parsed)
    }

    pub fn was_blank(&self) -> bool {
        self.was_blank
    }

    /// Takes away the empty object that a blank file was given.
    pub fn make_blank(&mut self) {
        if let Some(rest) = self.text.strip_prefix("{}") {
            self.text = rest.strip_prefix(newline(rest)).unwrap_or(rest).into();
        }
    }

    /// What stands between the brackets at a path, and where it starts.
    pub fn space_in(&self, path: &[&str]) -> Option<(usize, &str)> {
        let Range { start, end } = self.find(path).ok()?.filter(|found| matches!(found.opener, b'{' | b'['))?.range;
        Some((start + 1, &self.text[start + 1..end - 1]))
    }

    /// Replaces what [`space_in`](Self::space_in) finds, if the two differ only in space.
    pub fn set_space_in(&mut self, path: &[&str], space: &str) {
        if let Some((start, old)) =
            self.space_in(path).filter(|it| it.1.split_whitespace().eq(space.split_whitespace()))
        {
            self.text.replace_range(start..start + old.len(), space);
        }
    }

    pub fn text(&self) -> String {
        self.bom.to_owned() + &self.text
    }

    pub fn value(&self) -> Result<Value> {
        self.read(&self.text)
    }

    /// Sets the value at a path. The objects above it are made if need be.
    pub fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let (key, parent) = path.split_last().expect("a path has a key");
        if let Some(Found { range, .. }) = self.find(path)? {
            let old = &self.text[range.clone()];
            if !self.read(old).is_ok_and(|old| old == *value) {
                let new = self.render(value, old.contains('\n').then(|| self.indent_at(range.start)));
                self.text.replace_range(range, &new);
            }
            return Ok(());
        }
        match self.find(parent)? {
            Some(object @ Found { opener: b'{', .. }) => self.append(&object, Some(key), value),
            Some(other) => Err(self.misfit(&other, parent, "an object")),
            None => self.set(parent, &json!({ *key: value })),
        }
    }

    /// Adds an element to the array at a path, which is made if need be.
    pub fn push(&mut self, path: &[&str], value: &Value) -> Result<()> {
        match self.find(path)? {
            Some(array @ Found { opener: b'[', .. }) => self.append(&array, None, value),
            Some(other) => Err(self.misfit(&other, path, "a list")),
            None => self.set(path, &json!([value])),
        }
    }

    /// Removes the member or element at a path, if it is there.
    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        let (Some(found), Some((_, parent))) = (self.find(path)?, path.split_last()) else { return Ok(()) };
        let Some(Found { range, children, .. }) = self.find(parent)? else { return Ok(()) };
        let index = children.iter().take_while(|child| child.range.end < found.range.end).count();
        let child = &children[index];
        let comma = child.comma.or_else(|| children[..index].last()?.comma);

        let mut start = self.text[..child.range.start].trim_end().len();
        let after = self.text[child.range.end..].trim_start_matches([',', ' ', '\t']);
        // What follows must not move up into a line comment.
        let joins_lines = self.text[start..child.range.start].contains(LINE_ENDS) && !after.starts_with(LINE_ENDS);
        if joins_lines && self.text[range.start..start].lines().last().is_some_and(|line| line.contains("//")) {
            start = child.range.start;
        }
        let mut cuts: Vec<_> =
            [comma.map(|at| at..at + 1), Some(start..child.range.end)].into_iter().flatten().collect();
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        let end = range.end - cuts.iter().map(Range::len).sum::<usize>();
        cuts.into_iter().for_each(|cut| self.text.replace_range(cut, ""));
        if self.text[range.start + 1..end - 1].trim().is_empty() {
            self.text.replace_range(range.start + 1..end - 1, "");
        }
        Ok(())
    }

    /// Adds a last child, laid out as its neighbours are, after any comment that ends the container.
    fn append(&mut self, into: &Found, key: Option<&str>, value: &Value) -> Result<()> {
        let (close, last) = (into.range.end - 1, into.children.last());
        let at = self.text[..close].trim_end().len();
        let line = newline(&self.text);
        let closes_on_own_line = self.text[at..close].contains(LINE_ENDS);
        let spread = match last {
            Some(_) => closes_on_own_line,
            None => closes_on_own_line || self.text.trim().contains('\n') || self.text.trim().len() == into.range.len(),
        };
        let outer = self.indent_at(into.range.start);
        let indent = match last.filter(|last| self.text[into.range.start..last.range.start].contains('\n')) {
            Some(last) => self.indent_at(last.range.start).to_owned(),
            None => outer.to_owned() + self.unit(),
        };
        let key = key.map_or(String::new(), |key| format!("{}: ", json!(key)));
        let item = key + &self.render(value, spread.then_some(&indent));
        let before = if spread { format!("{line}{indent}") } else { last.map_or("", |_| " ").into() };
        let after = match last {
            Some(Child { comma: Some(_), .. }) => ",".into(),
            None if spread && !closes_on_own_line => format!("{line}{outer}"),
            _ => String::new(),
        };
        self.text.insert_str(at, &format!("{before}{item}{after}"));
        if let Some(Child { range, comma: None }) = last {
            self.text.insert(range.end, ',');
        }
        Ok(())
    }

    /// A value on one line, or on several below this indent.
    fn render(&self, value: &Value, indent: Option<&str>) -> String {
        let Some(indent) = indent else { return value.to_string() };
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.unit().as_bytes());
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter)).expect("a value is JSON");
        String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", newline(&self.text)))
    }

    fn indent_at(&self, offset: usize) -> &str {
        leading_space(&self.text[self.text[..offset].rfind('\n').map_or(0, |end| end + 1)..])
    }

    /// One step of the file's indentation.
    fn unit(&self) -> &str {
        let members = self.text.lines().filter(|line| line.trim_start().starts_with('"'));
        members.map(leading_space).find(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    fn read(&self, text: &str) -> Result<Value> {
        jsonc_parser::parse_to_serde_value(&without_lone_surrogates(text), &OPTIONS).map_err(|error| self.fault(&error))
    }

    /// Of two members with one name, the last counts, as it does for the agents.
    fn find(&self, path: &[&str]) -> Result<Option<Found>> {
        // The parser refuses half of a surrogate pair. Everything in this text is at the same place.
        let readable = without_lone_surrogates(&self.text);
        let collect = CollectOptions { comments: CommentCollectionStrategy::Off, tokens: true };
        let tree = jsonc_parser::parse_to_ast(&readable, &collect, &OPTIONS).map_err(|error| self.fault(&error))?;
        let node = path.iter().fold(tree.value.as_ref(), |node, key| match node? {
            Node::Object(object) => object.properties.iter().rfind(|it| it.name.as_str() == *key).map(|it| &it.value),
            Node::Array(array) => array.elements.get(key.parse::<usize>().ok()?),
            _ => None,
        });
        let Some(node) = node else { return Ok(None) };
        let tokens = tree.tokens.as_deref().unwrap_or_default();
        let child = |range: jsonc_parser::common::Range| {
            let next = tokens.get(tokens.partition_point(|token| token.start() < range.end));
            let comma = next.filter(|next| next.token == Token::Comma).map(Ranged::start);
            Child { range: range.start..range.end, comma }
        };
        let children = match node {
            Node::Object(object) => object.properties.iter().map(|member| child(member.range)).collect(),
            Node::Array(array) => array.elements.iter().map(|element| child(element.range())).collect(),
            _ => Vec::new(),
        };
        Ok(Some(Found { opener: self.text.as_bytes()[node.start()], range: node.start()..node.end(), children }))
    }

    fn fault(&self, error: &jsonc_parser::errors::ParseError) -> FileError {
        FileError::Invalid {
            path: self.path.clone(),
            line: Some(error.line_display()),
            cause: error.kind().to_string(),
        }
    }

    fn misfit(&self, found: &Found, path: &[&str], expected: &str) -> FileError {
        FileError::at(&self.path, &self.text, found.range.start, format!("`{}` should be {expected}", path.join(".")))
    }
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> JsonText {
        JsonText::parse(Path::new("x.json"), text).unwrap()
    }

    #[test]
    fn an_addition_is_laid_out_as_the_file_is() {
        for (text, expected) in [
            ("{}\n", "{\n  \"a\": [\n    1\n  ]\n}\n"),
            ("{\"z\":0}", "{\"z\":0, \"a\": [1]}"),
            ("{\r\n\t\"z\": 0 // why\r\n}", "{\r\n\t\"z\": 0, // why\r\n\t\"a\": [\r\n\t\t1\r\n\t]\r\n}"),
            ("{\n    \"a\": [\n        0,\n    ]\n}", "{\n    \"a\": [\n        0,\n        1,\n    ]\n}"),
        ] {
            let mut edited = parse(text);
            edited.push(&["a"], &json!(1)).unwrap();
            assert_eq!(edited.text(), expected);
        }
    }

    #[test]
    fn any_child_can_be_removed() {
        for (text, path, expected) in [
            (r#"{"a": [1, 2, 3]}"#, ["a", "1"], r#"{"a": [1, 3]}"#),
            ("{\"a\": [\n  1,\n  2\n]}", ["a", "0"], "{\"a\": [\n  2\n]}"),
            ("{\"a\": [1, // one\n2]}", ["a", "1"], "{\"a\": [1 // one\n]}"),
            ("{\"a\": {\n  \"b\": 1\n}}", ["a", "b"], "{\"a\": {}}"),
        ] {
            let mut edited = parse(text);
            edited.remove(&path).unwrap();
            assert_eq!(edited.text(), expected);
        }
    }

    #[test]
    fn a_fault_names_its_line() {
        let error = JsonText::parse(Path::new("x.json"), "{\n\"a\": 1\n\"b\": 2}").err().unwrap();
        assert!(error.to_string().starts_with("x.json, line 2: "), "{error}");
        let error = parse("{\n\"a\": 1}").push(&["a"], &json!(1)).unwrap_err();
        assert_eq!(error.to_string(), "x.json, line 2: `a` should be a list");
    }

    fn file() -> impl Strategy<Value = String> {
        let gap = || "( |\t|\n|\r\n|/\\* é, \\*/|// ,](\n|\r|\r\n)){0,3}";
        let member = (gap(), "\"[a-c]\": (1|\"//\"|\\[\\]|\\{\"d\": \\[2\\]\\})", gap());
        let members = prop::collection::vec(member.prop_map(|(a, b, c)| a + &b + &c), 1..4);
        ("\u{feff}?", gap(), members, ",?", gap())
            .prop_map(|(bom, head, members, comma, tail)| format!("{bom}{head}{{{}{comma}}}{tail}", members.join(",")))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_removal_undoes_an_addition(text in file()) {
            let mut edited = parse(&text);
            let mut expected = edited.value().unwrap();
            expected["new"] = json!({"list": [{"x": 1}, 2]});
            edited.push(&["new", "list"], &json!({"x": 1})).unwrap();
            edited.push(&["new", "list"], &json!(2)).unwrap();
            prop_assert_eq!(edited.value().unwrap(), expected);
            edited.remove(&["new"]).unwrap();
            prop_assert_eq!(edited.text(), text);
        }
    }
}
