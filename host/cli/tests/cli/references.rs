//! The manual's generated pages. `SNAPSHOTS=overwrite` writes them anew.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use hookwell_agents::Agent;
use serde_json::Value;

use crate::rig::Rig;

pub(crate) fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

#[track_caller]
pub(crate) fn is_current(name: &str, text: String) {
    let expected =
        snapbox::Data::read_from(&checkout("docs/reference").join(name), Some(snapbox::data::DataFormat::Text));
    snapbox::assert_data_eq!(text, expected.raw());
}

/// The first words of the indented lines below the headings of a help text, but for its options and examples.
fn listed(help: &str) -> Vec<&str> {
    let others = ["Usage", "Options", "Arguments", "Example"];
    let blocks = help.split("\n\n").filter(|block| !others.iter().any(|it| block.starts_with(it)));
    let lines = blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    lines.filter(|name| *name != "help").collect()
}

#[test]
fn the_reference_of_commands_is_current_and_the_help_lists_every_command() {
    let rig = Rig::fresh();
    let help = |words: &[&str]| format!("{}\n", rig.ok(&[words, &["--help"]].concat()).trim_end());
    let top = help(&[]);
    let mut page = format!(
        "# Commands\n\nThis page is generated from `hookwell --help`. See also [output and exit codes](output.md).\n\n```text\n{top}```\n"
    );
    for name in listed(&top) {
        let own = help(&[name]);
        write!(page, "\n## hookwell {name}\n\n```text\n{own}```\n").unwrap();
        for inner in listed(&own).into_iter().filter(|_| own.contains("\nCommands:")) {
            write!(page, "\n### hookwell {name} {inner}\n\n```text\n{}```\n", help(&[name, inner])).unwrap();
        }
    }
    is_current("commands.md", page);

    let script = rig.ok(&["completions", "bash"]);
    let mut all: Vec<_> =
        script.lines().filter_map(|line| line.trim().strip_prefix("hookwell,")?.strip_suffix(')')).collect();
    all.retain(|name| !listed(&top).contains(name));
    let hidden = ["assist", "background", "compile", "help", "stage", "stand-in"];
    assert_eq!(all, hidden, "these are in no group of `--help`");
}

/// A table's keys, and then each table in it.
fn describe(page: &mut String, path: &str, table: &Value) {
    let mut tables = Vec::new();
    page.push_str("\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n");
    for (key, value) in table["properties"].as_object().unwrap() {
        let meaning =
            value["description"].as_str().unwrap_or_else(|| panic!("{path}{key} has no comment")).replace('\n', " ");
        let inner = [
            (key.clone(), value),
            (format!("{key}.NAME"), &value["additionalProperties"]),
            (format!("[{key}]"), &value["items"]),
        ];
        if let Some((name, inner)) = inner.into_iter().find(|it| it.1["properties"].is_object()) {
            let names = value["propertyNames"]["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let names = names.map(|it| format!("`{it}`")).reduce(|all, it| format!("{all}, {it}"));
            let meaning = meaning + &names.map(|it| format!(" The names: {it}.")).unwrap_or_default();
            tables.push((format!("{path}{name}"), meaning, inner));
            continue;
        }
        let words = |list: &Value| {
            list.as_array()
                .cloned()
                .unwrap_or(vec![list.clone()])
                .into_iter()
                .filter(|it| it != "null" && !it.is_null())
        };
        let types: Vec<_> = match value.get("enum") {
            Some(cases) => words(cases).map(|it| format!("`{it}`")).collect(),
            None if value.get("anyOf").is_some() => vec!["string, list".into()],
            None => words(&value["type"])
                .map(|it| it.as_str().unwrap().replace("array", "list").replace("object", "table"))
                .collect(),
        };
        let default =
            words(&Value::from([value["default"].clone()])).map(|it| format!("`{it}`")).next().unwrap_or_default();
        writeln!(page, "| `{key}` | {} | {default} | {meaning} |", types.join(", ")).unwrap();
    }
    for (name, meaning, inner) in tables {
        write!(page, "\n### `[{name}]`\n\n{meaning}\n").unwrap();
        describe(page, &format!("{name}."), inner);
    }
}

#[test]
fn the_schemas_and_the_reference_of_keys_are_current() {
    let rig = Rig::fresh();
    let (own, project) = (rig.ok(&["config", "schema"]), rig.ok(&["config", "schema", "--project"]));
    let mut page =
        "# Config keys\n\nThis page is generated from the code. [Configuration](configuration.md) explains the files. \
        For an editor, there is a JSON Schema of [`config.toml`](config.schema.json), and one of a project's \
        [`.hookwell.toml`](project.schema.json).\n\n## `config.toml`\n"
            .to_owned();
    describe(&mut page, "", &own.parse().unwrap());
    page.push_str(
        "\n## `.hookwell.toml`\n\nA project's file has `[extensions.NAME]`, `[[rules]]`, `[[checks]]` and `[[hooks]]` as above, and these keys.\n",
    );
    let mut top: Value = project.parse().unwrap();
    top["properties"]
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !matches!(&**key, "extensions" | "hooks" | "rules" | "checks"));
    describe(&mut page, "", &top);
    page.push_str("\n## `policy.toml`\n\n[An administrator's policy](../guides/managed.md) has `[extensions.NAME]` and `[[rules]]` as above, and these keys.\n");
    let mut top = rig.json(&["config", "schema", "--managed"]);
    top["properties"].as_object_mut().unwrap().retain(|key, _| !matches!(&**key, "extensions" | "rules"));
    describe(&mut page, "", &top);
    is_current("config-keys.md", page);
    is_current("config.schema.json", own);
    is_current("project.schema.json", project);
}

#[test]
fn the_schema_and_the_methods_of_serve_are_current() {
    let schema = Rig::fresh().json(&["serve", "--schema"]);
    let keys = |of: &Value| {
        let named = &schema["$defs"][of["$ref"].as_str().unwrap().rsplit('/').next().unwrap()];
        let is_required = |key: &str| named["required"].as_array().is_some_and(|it| it.contains(&key.into()));
        let keys = named["properties"].as_object().into_iter().flat_map(|it| it.keys());
        keys.map(|key| format!("`{key}`{}", if is_required(key) { "" } else { "?" })).collect::<Vec<_>>().join(", ")
    };
    let mark = "<!-- The rest is generated from the code. -->\n";
    let mut page = std::fs::read_to_string(checkout("docs/reference/serve.md")).unwrap();
    page.truncate(page.find(mark).unwrap() + mark.len());
    page.push_str("\n| Method | Does | Parameters | Result |\n|---|---|---|---|\n");
    for (name, it) in schema["methods"].as_object().unwrap() {
        let result = if it["result"]["$ref"] == "#/$defs/Answer" { "An answer".into() } else { keys(&it["result"]) };
        writeln!(page, "| `{name}` | {} | {} | {result} |", it["description"].as_str().unwrap(), keys(&it["params"]))
            .unwrap();
    }
    is_current("serve.md", page);
    is_current("serve.schema.json", format!("{schema:#}"));
}

fn sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in hookwell_host::files::paths_in(folder).filter(|path| !path.is_symlink()) {
        let name = path.file_name().unwrap().to_string_lossy().into_owned();
        if path.is_dir() && !matches!(&*name, "tests" | "target" | "node_modules" | "dist" | ".hookwell") {
            sources(&path, found);
        } else if ["rs", "py", "js", "ts", "c", "h", "wit"]
            .iter()
            .any(|it| path.extension().is_some_and(|own| own == *it))
        {
            found.extend((name != "tests.rs").then_some(path));
        }
    }
}

#[test]
fn only_the_adapters_and_the_runners_name_an_agent() {
    let mut files = Vec::new();
    ["host", "sample-guests", "guest-sdk", "wit"].iter().for_each(|folder| sources(&checkout(folder), &mut files));
    files.retain(|path| !["host/agents", "host/runners"].iter().any(|folder| path.starts_with(checkout(folder))));
    // An agent's own SDK has an adapter too.
    files.retain(|path| !path.to_string_lossy().replace('_', "-").contains("-agent-sdk."));
    assert!(files.len() > 200);
    // A cursor is also a place in a text.
    let names = Agent::ALL.iter().flat_map(|it| [it.name(), it.spec().title]).filter(|it| *it != "cursor");
    for path in files {
        let text = std::fs::read_to_string(&path).unwrap();
        // One of the folders that the formatter Black leaves out, and Perl's options.
        let code = text.split("\nmod tests {").next().unwrap().replace(r"|\.vscode|", "").replace(" -pi", "");
        let words: Vec<_> = code.split(|c: char| !c.is_alphanumeric()).collect();
        let is_named = |name: &&str| {
            // These are parts of common words.
            let is_common = ["Cursor", "pi", "cline"].iter().any(|it| it.eq_ignore_ascii_case(name));
            words.contains(name) || (!is_common && code.to_lowercase().contains(&name.to_lowercase()))
        };
        assert_eq!(names.clone().find(is_named), None, "{}", path.display());
    }
}
