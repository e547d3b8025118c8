//! Statements that erase data, in what a database's client is told.

use std::collections::BTreeSet;

use hookwell_shell::{Command, word};

const HOLD_DATA: &str = "table tables database schema keyspace owned";
/// What `ALTER` can drop, other than a column or a partition.
const HOLD_NONE: &str = "constraint index key primary foreign check default not identity expression user table member";

/// The first such statement's own words, such as `DROP TABLE`.
pub(super) fn destroys(
    program: &str,
    args: &[String],
    command: &Command,
    is_in_temp: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let has = |words: &str| args.iter().any(|arg| word::is_in(arg, words));
    let read: fn(&[&str]) -> Option<String> = match program {
        "psql" | "pgcli" | "mysql" | "mariadb" | "mycli" | "sqlcmd" | "sqlplus" | "cqlsh" | "usql" | "snowsql"
        | "clickhouse" | "clickhouse-client" | "cockroach" | "trino" => in_sql,
        "sqlite3" | "sqlite" | "litecli" | "duckdb" => {
            let is_value =
                |at: usize| at > 0 && word::is_in(&args[at - 1], "-c -cmd -init -separator -newline -nullvalue");
            let (_, file) = args.iter().enumerate().find(|(at, arg)| !arg.starts_with('-') && !is_value(*at))?;
            // With no file, the first operand is the statement.
            (file != ":memory:" && !is_in_temp(file) && in_sql(&words(file)).is_none()).then_some(in_sql)?
        }
        "turso" | "wrangler" | "prisma" | "bq" | "supabase" | "snow" | "heroku" | "manage.py" | "rails" | "wp"
            if has("shell execute query sql pg:psql dbshell dbconsole") =>
        {
            in_sql
        }
        "mongosh" | "mongo" => in_mongo,
        _ => return None,
    };
    let texts = args.iter().flat_map(|arg| {
        let value = match arg.strip_prefix("--") {
            Some(option) if !option.starts_with(' ') => option.split_once('=').map_or("", |(_, value)| value),
            _ => arg.strip_prefix(['-']).and_then(|short| short.strip_prefix(['c', 'e', 'Q', 'q'])).unwrap_or(arg),
        };
        [Some(value), command.file(value)]
    });
    // A transaction may span several of them.
    let mut seen = BTreeSet::new();
    let texts = texts.flatten().chain(command.stdin).filter(|text| seen.insert(text.as_ptr()));
    read(&texts.flat_map(|text| words(text).into_iter().chain([";"])).collect::<Vec<_>>())
}

fn in_sql(words: &[&str]) -> Option<String> {
    let (mut made, mut found, mut before_begin) = (BTreeSet::new(), None, None);
    let is = |word: &str, list: &str| list.split(' ').any(|it| it.eq_ignore_ascii_case(word));
    for statement in words.split(|word| matches!(*word, ";" | "GO")) {
        let statement = match statement.iter().rposition(|word| is(word, "delete")) {
            Some(at) if is(statement[0], "with") => &statement[at..],
            _ => statement,
        };
        let [verb, rest @ ..] = statement else { continue };
        // The name of the table, or whatever else it is about.
        let subject = rest
            .iter()
            .copied()
            .find(|it| !is(it, "table from temp temporary unlogged if exists only database schema"));
        let has = |list: &str| rest.iter().any(|word| is(word, list));
        let what = match (verb.to_ascii_lowercase().as_str(), rest) {
            ("create", _) if !has("exists") => {
                made.extend(subject);
                continue;
            }
            ("begin" | "start", _) => {
                before_begin = Some(found.clone());
                continue;
            }
            ("commit" | "end", _) => {
                before_begin = None;
                continue;
            }
            ("rollback", _) if !has("to") => {
                found = before_begin.take().unwrap_or(found);
                continue;
            }
            _ if subject.is_some_and(|name| made.contains(&name)) && !has(",") => continue,
            // A type takes the columns that have it along.
            ("drop", [sort, _, ..]) if is(sort, HOLD_DATA) || (is(sort, "type domain extension") && has("cascade")) => {
                format!("DROP {}", sort.to_ascii_uppercase())
            }
            ("truncate", [_, ..]) => "TRUNCATE".into(),
            ("delete", [_, ..]) if !limits_rows(rest) && !has("limit top") => "DELETE with no WHERE".into(),
            ("alter", _) if rest.windows(2).any(|it| is(it[0], "drop") && !is(it[1], HOLD_NONE)) => {
                "ALTER TABLE … DROP".into()
            }
            _ => continue,
        };
        found.get_or_insert(what);
    }
    found
}

fn limits_rows(words: &[&str]) -> bool {
    let condition = words.iter().position(|word| word.eq_ignore_ascii_case("where")).map(|at| &words[at + 1..]);
    condition.is_some_and(|words| !matches!(words, ["1"] | ["1", "=", "1"] | ["true" | "True" | "TRUE"]))
}

/// Words and signs, without comments and without a client's own commands. A string is one word, with its quotes.
fn words(mut text: &str) -> Vec<&str> {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.') || word::is_mark(c);
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let until = |start: usize, end: &str| text[start..].find(end).map_or(text.len(), |at| start + at + end.len());
        let (length, is_kept) = match first {
            _ if first.is_whitespace() => (first.len_utf8(), false),
            '\\' | '.' | '#' if words.last().is_none_or(|last| *last == ";") => (until(1, "\n"), false),
            _ if text.starts_with("--") => (until(2, "\n"), false),
            _ if text.starts_with("/*") => (until(2, "*/"), false),
            _ if text.starts_with("$$") => (until(2, "$$"), true),
            '\'' | '"' | '`' => (until(1, &text[..1]), true),
            _ if is_in_word(first) => (text.find(|c| !is_in_word(c)).unwrap_or(text.len()), true),
            _ => (first.len_utf8(), true),
        };
        words.extend(is_kept.then_some(&text[..length]));
        text = &text[length..];
    }
    words
}

fn in_mongo(words: &[&str]) -> Option<String> {
    let code: String = words.iter().copied().filter(|word| !word.starts_with(['\'', '"', '`'])).collect();
    let calls = [".dropDatabase()", ".drop()", ".deleteMany({})", ".deleteMany()", ".remove({})"];
    calls.into_iter().find(|call| code.contains(call)).map(|call| call[1..].into())
}
