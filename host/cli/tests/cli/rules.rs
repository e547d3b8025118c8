//! `[[rules]]`, in real repositories.

use serde_json::{Value, json};

use crate::rig::{AGENTS, Rig, has, run};
use crate::thread::refusal;

/// The guide's examples, by their place in it.
pub(crate) fn example(index: usize) -> &'static str {
    let guide = include_str!("../../../../docs/guides/rules.md");
    guide.split("```toml\n").nth(index + 1).unwrap().split("```").next().unwrap()
}

impl Rig {
    /// Makes this the user's config.
    pub(crate) fn rules(&self, text: &str) {
        self.write("hw/config.toml", format!("[extensions.rules.limits]\ntime-ms = 120000\n\n{text}"));
    }

    /// What `try` decides about a call of Claude Code's, at the event `before` or `permission`.
    fn about(&self, event: &str, tool: &str, input: Value) -> String {
        let event = self.thread("claude", "a").event(event);
        self.write(
            "event.json",
            crate::thread::with(event, json!({"tool_name": tool, "tool_input": input})).to_string(),
        );
        let result = self.json(&["try", "--event", &self.text_path("event.json"), "--agent", "claude", "--json"]);
        result["decision"].as_str().unwrap().into()
    }
}

fn repository(rules: &str) -> Rig {
    let rig = Rig::with(&[]);
    ["db/migrations/1.sql", "api/a.txt"].iter().for_each(|file| rig.write(&format!("project/{file}"), "a"));
    rig.commit();
    rig.git("branch -M main");
    rig.rules(rules);
    rig
}

#[test]
fn a_command_matches_wherever_it_runs_and_never_as_text() {
    let rig = repository(&format!("{}[[rules]]\ncommand = 'pip install:*'\ndeny = 'Use uv.'", example(0)));
    rig.decides(
        "project/api",
        &[],
        "deny sudo -E /usr/bin/pip -q install a
        deny cd .. && CI=1 bash -c 'npm --silent i'
        deny echo $(yarn)
        deny ls | xargs npm install
        deny python3 -m pip install a
        pass echo npm install; grep -r 'pip install' . # yarn
        pass git log --grep 'git commit'
        pass npm run install
        ask kubectl get pods --context=eu-prod
        ask terraform -chdir=a apply
        ask npm \"$VERB\"
        deny terraform apply && yarn
        pass kubectl --context dev get prod
        pass pnpm test",
    );
}

#[test]
fn a_branch_is_that_of_the_folder_after_the_lines_own_switch() {
    let rig = repository(example(0));
    rig.git("worktree add -b topic ../other");
    rig.git("branch release/1");
    rig.decides(
        "project",
        &[],
        "deny git commit -m a
        pass git switch -c fix && git commit -m a
        pass git checkout -qb fix; git commit -m a
        deny git commit -m a && git switch -c fix
        deny git switch -c fix || git commit -m a
        deny git switch -c topic; git commit -m a
        deny git -C ../other switch -c fix && git commit -m a
        deny git checkout api/a.txt && git commit -m a
        pass git -C ../other commit -m a
        pass cd ../other && git commit -m a
        deny cd ../other && git switch release/1 && git commit -m a
        ask cd \"$SOMEWHERE\" && git commit -m a",
    );
    rig.rules("[[rules]]\nwrite = 'api'\nbranch = '!topic*'\ndeny = 'No.'");
    let lines = "deny touch api/b && git switch -c topic2\npass git switch -c topic2 && touch api/b";
    rig.decides("project", &[], lines);
    rig.decides("other", &[], "pass touch api/b");
}

#[test]
fn a_file_is_matched_through_any_tool_and_only_once_it_is_committed() {
    let rig = repository(&format!(
        "{}[[rules]]\nread = ['*.csv', 'people/**']\nexcept = 'sample.csv'\nask = 'Private.'",
        example(0)
    ));
    rig.write("project/db/migrations/2.sql", "new");
    rig.git("add .");
    std::os::unix::fs::symlink("../db/migrations/1.sql", rig.path("project/api/link")).unwrap();
    rig.decides(
        "project/api",
        &[],
        "deny sed -i s/a/b/ ../db/migrations/1.sql
        deny echo a >> link
        deny rm ../db/migrations/*.sql
        deny rm -r ../db
        deny git mv ../db/migrations/1.sql ../db/migrations/0.sql
        pass echo a > ../db/migrations/2.sql; touch ../db/migrations/3.sql
        pass cat ../db/migrations/1.sql; rm link
        pass mkdir -p ../db/migrations; echo a > ../db/migrations/$(date +%s)_add.sql
        ask grep -r a ../people
        ask head people.csv
        pass head sample.csv; echo a > people.csv",
    );
    let write = |file| rig.about("before", "Write", json!({"file_path": rig.path(file), "content": ""}));
    assert_eq!(["project/db/migrations/1.sql", "project/db/migrations/2.sql"].map(write), ["deny", "pass"]);
    let patch = "*** Begin Patch\n*** Delete File: db/migrations/1.sql\n*** End Patch";
    let call = json!({"tool_name": "apply_patch", "tool_input": {"command": patch}});
    has(
        refusal(&rig.thread("codex", "a").send_with("before", call)),
        &["Add a new migration. (rule `db/migrations/**`)"],
    );
    assert_eq!(rig.log().last().unwrap()["subject"], "db/migrations/1.sql");
}

#[test]
fn an_mcp_tool_and_a_host_are_the_same_in_every_agent() {
    let rig =
        repository(&format!("{}[[rules]]\nfetch = '*'\nexcept = 'docs.example'\ndeny = 'Only the docs.'", example(0)));
    for agent in AGENTS {
        let name = if agent == "gemini" { "mcp_github_merge_pull_request" } else { "mcp__github__merge_pull_request" };
        let context = json!({"server_name": "github", "tool_name": "merge_pull_request"});
        let call = json!({"tool_name": name, "tool_input": {}, "mcp_context": context});
        has(refusal(&rig.thread(agent, agent).send_with("before", call)), &["People merge."]);
    }
    assert_eq!(rig.about("before", "mcp__plugin_a_github__merge_pull_request", json!({})), "deny");
    assert_eq!(rig.about("before", "mcp__github__get_issue", json!({})), "pass");
    let fetch = |url| rig.about("before", "WebFetch", json!({"url": url, "prompt": "See https://a.example"}));
    assert_eq!(["https://api.docs.example/a", "https://docs.example@a.example"].map(fetch), ["pass", "deny"]);
    let call =
        json!({"tool_name": "web_fetch", "tool_input": {"prompt": "Compare https://docs.example, https://a.example."}});
    has(refusal(&rig.thread("gemini", "b").send_with("before", call)), &["Only the docs."]);
    rig.decides(
        "project",
        &[],
        "deny curl -s a.example/x\ndeny curl https://docs.example a.example\npass wget -O a.txt https://docs.example\npass echo https://a.example",
    );
}

#[test]
fn a_line_is_approved_if_each_part_is_or_only_reads() {
    let more = "[[rules]]\ncommand = 'pnpm test --update'\nask = 'Snapshots.'\n\
                [[rules]]\nwrite = 'api'\nexcept = '*.lock'\napprove = true\n[[rules]]\nmcp = 'github/get_*'\napprove = true";
    let rig = repository(&format!("{}{more}", example(0)));
    let decision = |line: &str| rig.about("permission", "Bash", json!({"command": line}));
    for line in ["pnpm test --watch=false", "cd api && pnpm lint && pnpm test 2>&1 | tail -20", "git status; pnpm test"]
    {
        assert_eq!(decision(line), "allow", "{line}");
    }
    let others = "ls,CI=1 pnpm test,a=1; pnpm test,sudo pnpm test,./pnpm test,pnpm -C / test,pnpm test > log,\
                  pnpm test && git push,pnpm test $(rm a),cd / && pnpm test,pnpm test | tee a,pnpm test; cat /etc/passwd,\
                  bash -c 'pnpm test',pnpm test --update,pnpm tests,find . -exec pnpm test {} +";
    others.split(',').for_each(|line| assert_eq!(decision(line), "pass", "{line}"));

    std::os::unix::fs::symlink("../db", rig.path("project/api/out")).unwrap();
    let write =
        |file| rig.about("permission", "Write", json!({"file_path": rig.path("project").join(file), "content": ""}));
    assert_eq!(["api/b", "db/api/b", "api/out/b", "api/c/d.lock"].map(write), ["allow", "pass", "pass", "pass"]);
    let call = |tool| rig.about("permission", tool, json!({}));
    assert_eq!(["mcp__github__get_issue", "mcp__other__get_issue"].map(call), ["allow", "pass"]);
}

#[test]
fn no_rule_gets_past_a_guard() {
    let rig = Rig::guarded();
    rig.write(
        "hw/config.toml",
        rig.read("hw/config.toml") + "[[rules]]\ncommand = ['git push', 'terraform']\napprove = true",
    );
    let thread = rig.thread("claude", "a");
    has(refusal(&thread.shell("git push --force")), &["shell-guard"]);
    for (line, is_approved) in [("terraform destroy", false), ("terraform plan", true)] {
        let send = |event| {
            let event = thread.event(&format!("{event} call={}", &line[10..]));
            let event = crate::thread::with(event, json!({"tool_input": {"command": line}})).to_string();
            run(rig.command(&["hook", "claude"]).env("CLAUDE_CODE_SESSION_ATTENDED", "1"), event).answer()
        };
        let [_, asked, _] = ["before", "permission", "after"].map(send);
        assert_eq!(asked.to_string().contains("allow"), is_approved, "{asked}");
    }
}

#[test]
fn the_extension_is_on_only_while_there_is_a_rule() {
    let rig = repository("");
    assert_eq!(rig.json(&["try", "yarn", "--json"])["calls"], json!([]));
    rig.rules(example(0));
    has(&rig.ok(&["list"]), &["rules  ", "deny     npm install  (", "config.toml, line 4)", "stop     pnpm test"]);
    rig.ok(&["try", "--expect", "deny", "yarn"]);
    has(&rig.fails(&["try", "--expect", "pass", "yarn"]), &["expected pass, and the decision is deny"]);
    rig.ok(&["disable", "rules"]);
    rig.decides("project", &[], "pass yarn");
}
