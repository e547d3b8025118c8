//! What real hooks need, through real events: the user's own command, tables, moments, messages, time and notes.

use serde_json::json;

use crate::rig::{AGENTS, Rig, has, run};

const RUNS: &str = "import { exec } from 'hookwell';\nexport const commands = { go: { description: '', run([word]) {\n\
                    try { return exec.run('own', { word }).text(); } catch (it) { return `${it.code} ${it.output} ${it.message}`; }\n} } };";

#[test]
fn the_user_sets_a_command_which_gets_the_variables_that_were_granted() {
    let rig = Rig::with(&[]);
    rig.provide("sh sleep");
    let table = "argv = ['{command}', '{word:text}'], env.SET = 'a b', pass-env = ['ASKED'], timeout-ms = 3000";
    rig.write_script("mine.js", &format!("exec.own = {{ {table} }}\nsettings.command.type = 'string'"), RUNS);
    let added = run(&mut rig.command(&["add", "mine.js", "--yes"]), "");
    has(&added.err, &["into its setting `command`, with `{word:text}`", "your variable ASKED", "set SET to \"a b\""]);
    has(&added.ok(), &["config set mine.command COMMAND"]);
    let go = || run(rig.command(&["run", "mine", "go", "; exit 1"]).envs([("ASKED", "1"), ("OTHER", "2")]), "").ok();
    has(&go(), &["not-granted", "hookwell config set mine.command"]);

    rig.ok(&["config", "set", "mine.command", "true && echo \"$SET,$ASKED,$OTHER\""]);
    assert_eq!(go(), "a b,1, ; exit 1");
    rig.set("extensions.mine.revoke", vec!["env:ASKED"]);
    assert_eq!(go(), "a b,, ; exit 1");
    rig.ok(&["config", "set", "mine.command", "echo so far; echo and more >&2; sleep 600; :"]);
    has(&go(), &["timeout so far\nand more\n"]);

    rig.write("project/mine.js", rig.read("project/mine.js").replace("['ASKED']", "['ASKED', 'OTHER']"));
    has(&rig.fails(&["update"]), &["+ give its commands your variable OTHER"]);
}

#[test]
fn a_list_of_tables_is_set_in_the_config_and_a_wrong_one_has_its_line() {
    let rig = Rig::with(&[]);
    let manifest = "[settings.rules]\ntype = 'table-list'\nfields.word = { type = 'string', required = true }";
    let code = "import { settings } from 'hookwell';\n\
                export const commands = { go: { description: '', run: () => JSON.stringify(settings.get('rules')) } };";
    rig.add_script("mine.js", manifest, code);
    rig.ok(&["config", "set", "mine.rules", "[{ word = 'a' }]"]);
    assert_eq!(rig.ok(&["run", "mine", "go"]), r#"[{"word":"a"}]"#);
    let two = "[[extensions.mine.settings.rules]]\nword = 'b'\n[[extensions.mine.settings.rules]]\nword = 'c'\n";
    rig.write("hw/config.toml", two);
    assert_eq!(rig.ok(&["run", "mine", "go"]), r#"[{"word":"b"},{"word":"c"}]"#);
    rig.write("hw/config.toml", two.replace("word = 'c'", "wort = 'c'"));
    has(&rig.fails(&["run", "mine", "go"]), &["config.toml, line 1", "table 2: `wort`: unknown; there are: word"]);
}

#[test]
fn context_is_asked_for_only_at_the_moments_named_and_more_need_consent() {
    let rig = Rig::with(&[]);
    let code = "export const context = (moment) => `at ${moment.name}`;";
    rig.add_script("mine.js", "grants = ['context']\nmoments = ['turn-start']", code);
    let thread = rig.thread("claude", "a");
    let said = [thread.send("SessionStart"), thread.prompt("Go."), thread.output("done")].map(|it| it.to_string());
    assert_eq!(said.map(|it| it.contains("at ")), [false, true, false]);
    rig.write_script("mine.js", "grants = ['context']", code);
    has(&rig.fails(&["update"]), &["+ be called after a tool call, for context"]);
}

#[test]
fn local_time_is_in_the_users_zone() {
    let rig = Rig::with(&[]);
    let code = "import time\nfrom hookwell import command, local_time\n@command\ndef go(_):\n    now = local_time()\n    \
                return f'{now:%z} {abs(now.timestamp() - time.time()) < 60}'";
    rig.add_script("mine.py", "", code);
    assert_eq!(run(rig.command(&["run", "mine", "go"]).env("TZ", "IST-5:30"), "").ok(), "+0530 True");
}

#[test]
fn each_grant_shows_its_own_side_of_the_conversation() {
    let code = "import { recentMessages, show } from 'hookwell';\nexport const turnStart = () => {\n\
                try { show(recentMessages(9).map((it) => it.text).join()); } catch (it) { show(it.code); }\n};";
    for (grants, seen) in [
        ("'see:prompts', 'see:messages'", "mine: Go.,On it."),
        ("'see:prompts'", "mine: Go.\""),
        ("'see:messages'", "mine: On it."),
        ("'see:tool-input', 'see:tool-output'", "mine: not-granted"),
    ] {
        let rig = Rig::with(&[]);
        rig.add_script("mine.js", &format!("grants = [{grants}]"), code);
        for agent in AGENTS {
            let said = match agent {
                "claude" => json!({"type": "assistant", "message": {"content": [{"type": "text", "text": "On it."}]}}),
                "codex" => crate::replay::item(json!({"type": "AgentMessage", "content": [{"text": "On it."}]})),
                _ => json!({"type": "gemini", "content": "On it."}),
            };
            let past = crate::replay::transcript(agent, &rig.text_path("project"), &[("cat a", "a tool's output")]);
            let output = json!({"type": "user", "message": {"content": "<bash-stdout>KEY=1</bash-stdout>"}});
            let file = json!({"type": "user", "content": "a file's text", "displayContent": " "});
            rig.write("past.jsonl", format!("{past}{output}\n{file}\n{said}\n{{\"cut off"));
            let answer =
                rig.thread(agent, agent).send_with("prompt", json!({"transcript_path": rig.path("past.jsonl")}));
            has(&answer.to_string(), &[seen]);
        }
    }
}

#[test]
fn a_try_reads_an_events_transcript_and_does_not_evaluate_a_guard_that_has_none() {
    let rig = Rig::with(&[]);
    let code =
        "import { ask, recentMessages } from 'hookwell';\nexport const guard = () => ask(recentMessages(1)[0].text);";
    rig.add_script("mine.js", "grants = ['see:tool-input', 'deny', 'see:prompts']", code);
    has(&rig.ok(&["try", "ls"]), &["it needs to read the thread's messages", "\nnot evaluated"]);
    rig.write("past.jsonl", crate::replay::transcript("claude", &rig.text_path("project"), &[("ls", "")]));
    has(&rig.ok(&["replay", &rig.text_path("past.jsonl")]), &["1 not evaluated"]);
    let event = json!({
        "hook_event_name": "PreToolUse", "session_id": "a", "cwd": rig.path("project"), "tool_use_id": "b",
        "tool_name": "Bash", "tool_input": {"command": "ls"}, "transcript_path": rig.path("past.jsonl"),
    });
    rig.write("project/event.json", event.to_string());
    has(&rig.ok(&["try", "--event", "event.json", "--agent", "claude"]), &["ask: mine: Go."]);
}

#[test]
fn a_rewriters_note_reaches_the_model_once_before_the_tool_or_with_its_output() {
    let rig = Rig::with(&[]);
    let code = "import { note } from 'hookwell';\n\
                export function rewriter(call) { note('Why </extension>'); if (call.command === 'a') return 'b'; }";
    rig.add_script("mine.js", "grants = ['see:tool-input', 'rewrite-input:shell']", code);
    for agent in AGENTS {
        let thread = rig.thread(agent, agent);
        let answers = [thread.shell("a"), thread.output("1"), thread.shell("c"), thread.output("2")];
        let told = answers.map(|it| it["hookSpecificOutput"]["additionalContext"].as_str().map(String::from));
        assert_eq!(told.each_ref().map(Option::is_some), [agent != "gemini", agent == "gemini", false, false]);
        let note = told.into_iter().flatten().collect::<String>();
        assert!(
            note.starts_with("<extension name=\"mine\">Why") && note.matches("</extension>").count() == 1,
            "{note}"
        );
    }
}
