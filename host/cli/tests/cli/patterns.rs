//! The one syntax for paths in settings.

use serde_json::json;

use crate::rig::{Rig, has};
use crate::thread::refusal;

#[test]
fn every_list_takes_globs() {
    let rig = Rig::guarded();
    rig.set("extensions.path-guard.settings.secret-paths", vec!["**/*.tfvars", "$HOME/vault", "keys/**"]);
    rig.set(
        "extensions.path-guard.settings.read-only-paths",
        vec!["*.lock", "!scratch.lock", "db/migrations/*", "app/[id]"],
    );
    rig.set("extensions.shell-guard.settings.protect-paths", vec!["data/*", "**/raw"]);
    ["web/yarn.lock", "a/b/raw/1.csv", "build/a.o"].iter().for_each(|file| rig.write(&format!("project/{file}"), ""));
    let cases = "deny cat prod.tfvars
        deny cat a/b/c/prod.tfvars
        deny cat ~/vault/key
        deny grep -r x keys
        deny echo x >> Cargo.lock
        deny sed -i s/a/b/ web/*
        deny rm -r web
        deny touch db/migrations/1.sql && echo x > db/migrations/1.sql
        deny rm -r db
        deny echo x > 'app/[id]/page.tsx'
        deny rm -rf data/2020
        deny rm -rf data
        deny rm -rf a
        deny rm -rf x/raw/y
        pass cat Cargo.lock db/migrations/1.sql; echo x > scratch.lock
        pass rm -rf build; echo x > db/seed.sql";
    rig.decides("project", &[], cases);
}

#[test]
fn what_cannot_match_is_refused_with_its_place() {
    let rig = Rig::guarded();
    for (key, list, cause) in [
        ("path-guard.secret-paths", r#"["$VAULT/keys"]"#, "no variable but `$HOME`"),
        ("path-guard.read-only-paths", r#"[""]"#, "it is empty"),
        ("shell-guard.protect-paths", r#"['data\raw']"#, "folders are parted by `/`"),
    ] {
        has(&rig.fails(&["config", "set", key, list]), &["cannot match any path", cause]);
    }
    rig.write("hw/config.toml", "\n[extensions.path-guard.settings]\nsecret-paths = ['*.{pem']\n");
    has(&rig.fails(&["try", "ls"]), &["config.toml, line 3", "is not closed"]);
}

#[test]
fn a_list_that_allows_is_read_narrowly() {
    let rig = Rig::guarded();
    rig.set("extensions.shell-guard.settings.allow-paths", vec!["cache", "../../../side", "$HOME/tmp/*"]);
    rig.set("extensions.path-guard.settings.allow-paths", vec!["keys/", "**/*.pem"]);
    std::os::unix::fs::symlink(rig.path("home/.ssh"), rig.path("project/keys")).unwrap();
    let cases = "pass rm -rf ~/tmp/a ../../../side/a; cat deep/er/a.pem
        deny rm -rf ~/cache
        deny rm -rf ~/tmp
        deny cat ~/a.pem
        deny cat other/keys/id_rsa
        deny cat ../../keys/id_rsa";
    rig.decides("project/packages/api", &[], cases);
}

#[test]
fn a_projects_paths_start_beside_its_file() {
    let rig = Rig::with(&[]);
    let file = "[extensions.path-guard]\nlimits.time-ms = 120000\nsettings.read-only-paths = ['./gen']\n";
    rig.write("project/app/.hookwell.toml", file);
    crate::rig::run(rig.command(&["trust", "--yes"]).current_dir(rig.path("project/app")), "").ok();
    rig.decides("project/app/src", &[], "deny echo x > ../gen/a\npass echo x > ../../gen/a");
}

#[test]
fn a_file_is_judged_as_its_agent_will_find_it() {
    let rig = Rig::guarded();
    rig.set("extensions.path-guard.settings.read-only-paths", vec!["db/migrations"]);
    rig.write("project/db/migrations/1.sql", "a");
    let call = |agent, tool: &str, input| {
        rig.thread(agent, "a").send_with("before", json!({"tool_name": tool, "tool_input": input}))
    };
    for path in ["migrations/1.sql", "1.sql", "@db/migrations/1.sql", "db/migr%61tions/1.sql"] {
        let answer = call("gemini", "replace", json!({"file_path": path, "old_string": "a", "new_string": "b"}));
        has(refusal(&answer), &["read-only"]);
    }
    for (tool, path, is_denied) in
        [("write_file", "@db/migrations/2.sql", true), ("write_file", "1.sql", false), ("read_file", "%2eenv", true)]
    {
        assert_eq!(call("gemini", tool, json!({"file_path": path, "content": ""})) != json!({}), is_denied, "{path}");
    }
    for (glob, is_denied) in [
        ("*.ts,*.pem", true),
        ("*.ts *.pem", true),
        ("{a,id_}{rsa,b}", true),
        (".env,*.ts", false),
        ("*.{ts,js} !.env", false),
    ] {
        assert_eq!(
            call("claude", "Grep", json!({"pattern": "x", "glob": glob, "output_mode": "content"})) != json!({}),
            is_denied,
            "{glob}"
        );
    }
}
