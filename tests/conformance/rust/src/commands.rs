//! One command, `do`, whose first argument says which import to call.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, UNIX_EPOCH};

use hookwell_guest::state::Scope;
use hookwell_guest::*;

use crate::{Conformance, fields};

impl Commands for Conformance {
    fn commands() -> Result<Vec<Command>> {
        Ok(vec![Command::new("do", "WHAT [ARGUMENT…]", "Calls an import")])
    }

    fn run_command(_: &str, arguments: &[String]) -> Result<Reply> {
        Ok(reply(run(&arguments.iter().map(String::as_str).collect::<Vec<_>>())))
    }
}

/// An import's error is caught, and the reply is its code.
pub(crate) fn reply(result: Result<String>) -> Reply {
    result.map_or_else(|error| Reply::failure(error.code()), Reply::success)
}

fn scope(name: &str) -> Scope {
    match name {
        "turn" => Scope::Turn,
        "thread" => Scope::Thread,
        "session" => Scope::Session,
        "project" => Scope::Project,
        _ => Scope::User,
    }
}

fn run(arguments: &[&str]) -> Result<String> {
    Ok(match *arguments {
        ["place"] => {
            let it = call::place();
            let who = fields!([it.extension][it.agent][?it.model][?it.mode.as_ref().map(Mode::as_str)]);
            let ids = fields!([?it.session_id][?it.thread_id][?it.turn_id][?it.subagent_id]);
            [who, ids, fields!([it.workspace][?it.home][!it.temp.is_empty()][it.protected.join(",")])].join("\n")
        }
        ["resolve", path] => call::resolve_path(path)?,
        ["folders"] => call::workspace_folders().join(","),
        ["credential", one, other] => fields!([call::is_credential(one)][call::is_credential(other)]),
        ["fact", agent, key] => fields!([call::agent_fact(Some(agent), key)][call::agent_fact(None, key)]),
        ["listed", name, path, glob] => fields!([settings::lists_path(name, path)?][settings::lists_any(name, glob)?]),
        ["committed", path] => fields!([facts::is_committed(path)?]),
        ["status", path] => {
            let it = facts::status(path)?;
            let disk = fields!([it.path][?it.repository][it.exists][it.is_folder]);
            let git = fields!([it.tracked][it.ignored][it.changed][it.staged][it.unstaged][it.conflict]);
            [disk, git, fields!([it.clean_before_turn])].join("\n")
        }
        ["names", folder] => facts::names_in(folder)?.join(","),
        ["secret-keys", path] => hookwell_guest::secrets::in_file(path)?.join(","),
        ["secret-variables"] => hookwell_guest::secrets::in_environment()?.join(","),
        ["unsaved", path] => facts::unsaved_below(path)?.into_iter().map(|it| it.path).collect::<Vec<_>>().join(","),
        ["branch", name, folder] => {
            let here = fields!([facts::is_branch(name, None)?][?facts::current_branch(None)?]);
            [here, fields!([facts::is_branch(name, Some(folder))?][?facts::current_branch(Some(folder))?])].join("|")
        }
        ["messages", count] => {
            let messages = call::recent_messages(count.parse()?)?;
            messages.iter().map(|it| format!("{} {}", it.kind.as_str(), it.text)).collect::<Vec<_>>().join(",")
        }
        ["time"] => {
            let it = call::local_time();
            fields!([it.year][it.month][it.day][it.hour][it.minute][it.second][it.weekday][it.utc_offset])
        }
        ["rules"] => {
            let rules: Vec<Value> = settings::get("rules")?;
            rules.iter().map(|it| fields!([?it["name"].as_str()][it["most"]])).collect::<Vec<_>>().join(",")
        }
        ["late"] => match exec::Command::new("check").arg("mode", "m").args("files", [""; 0]).run() {
            Err(error) => fields!([error.code()][?error.output()]),
            Ok(_) => "done".into(),
        },
        ["show", text] => {
            call::show(text);
            "done".into()
        }
        ["log", text] => {
            [log::debug, log::info, log::warn, log::error].iter().for_each(|log| log(text));
            "done".into()
        }
        ["print", text] => {
            println!("{text}");
            "done".into()
        }
        // The language's usual source of randomness, which must not start each call from the same seed.
        ["random"] => {
            let (old, new) = (Scope::User.get::<String>("random")?, RandomState::new().hash_one(0).to_string());
            Scope::User.set("random", &new)?;
            if old == Some(new) { "repeated" } else { "new" }.into()
        }
        ["clock"] => (UNIX_EPOCH.elapsed()? > Duration::from_secs(1_700_000_000)).to_string(),

        ["setting", name] => settings::get::<Option<String>>(name)?.unwrap_or("-".into()),
        ["settings"] => {
            let all: Value = settings::all()?;
            let list: Vec<_> = all["list"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
            fields!([?all["word"].as_str()][all["count"]][all["flag"]][list.join(",")])
        }

        ["get", within, key] => scope(within).get(key)?.unwrap_or("-".into()),
        ["set", within, key, text] => scope(within).set(key, &text).map(done)?,
        ["delete", within, key] => scope(within).delete(key).map(done)?,
        ["keys", within, prefix] => scope(within).keys(prefix)?.join(","),
        ["count", within, key] => scope(within).update(key, |count: &mut u64| {
            *count += 1;
            count.to_string()
        })?,

        ["read", path] => workspace::read_to_string(path)?,
        ["write", path, text] => workspace::write(path, text).map(done)?,
        ["list", glob] => {
            let entries = workspace::list(glob)?;
            entries.iter().map(|it| fields!([it.path][it.kind.as_str()][it.size])).collect::<Vec<_>>().join("\n")
        }
        ["bytes", path] => {
            let bytes: Vec<u8> = (0..=255).collect();
            workspace::write(path, &bytes)?;
            (workspace::read(path)? == bytes).to_string()
        }

        // These three reply with a line of fields, and then the whole of the main text.
        ["exec", name, cwd, stdin, mode, ref files @ ..] => {
            let command = exec::Command::new(name).arg("mode", mode).args("files", files.iter().copied());
            let it = command.cwd(cwd).stdin(stdin).run()?;
            fields!([?it.exit_code][it.truncated][str::from_utf8(&it.stderr)?]) + "\n" + str::from_utf8(&it.stdout)?
        }
        ["http", method, url, body] => {
            let it = http::Request::new(method, url).header("x-asked", "yes").body(body).send()?;
            fields!([it.status][?it.header("X-Answered")]) + "\n" + it.text()?
        }
        ["review"] => ran(&runner::Request::review().run()?),
        ["ask", name, model, prompt] => {
            let request = runner::Request::new(prompt).runner(name).model(model);
            ran(&request.schema(&json!({"type": "object"})).other_family().run()?)
        }
        ["notify", channel, title, body] => notify::send(channel.to_owned().into(), title, body).map(done)?,
        _ => return Err(Error::new("invalid", "no such command")),
    })
}

fn done((): ()) -> String {
    "done".into()
}

fn ran(it: &runner::Response) -> String {
    let verdict = it.verdict.as_ref().map(runner::Verdict::as_str);
    fields!([it.runner][it.status.as_str()][?it.model][?it.family][?verdict][?it.reason]) + "\n" + &it.output
}
