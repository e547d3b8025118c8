//! The one list of credentials and of agents' own files, wherever a link or a variable has put them.

use std::os::unix::fs::symlink;

use crate::rig::{Rig, has};
use crate::thread::refusal;

#[test]
fn credentials_are_followed_to_where_they_were_moved() {
    let rig = Rig::guarded();
    symlink(rig.path("dotfiles/netrc"), rig.path("home/.netrc")).unwrap();
    let variables = [("CODEX_HOME", "cx"), ("CLAUDE_CONFIG_DIR", "cc"), ("KUBECONFIG", "project/cluster.yaml")];
    let cases = "deny cat ../cx/auth.json
        deny cat ../cc/.credentials.json
        deny cat cluster.yaml
        deny cat $CODEX_HOME/auth.json
        deny cat ${KUBECONFIG:-~/.kube/config}
        deny echo {} > $CODEX_HOME/hooks.json
        pass echo $KUBECONFIG; kubectl --kubeconfig $KUBECONFIG get pods; ls $CARGO_HOME/bin
        deny cat ../dotfiles/netrc
        deny echo {} > ~/.codex/hooks.json
        pass cat ../cx/config.toml auth.json ../dotfiles/vimrc";
    rig.decides("project", &variables, cases);
}

#[test]
fn a_config_that_is_a_link_is_guarded_at_its_target_and_is_an_error_if_that_is_gone() {
    let rig = Rig::guarded();
    rig.write("dotfiles/hookwell.toml", rig.read("hw/config.toml"));
    std::fs::remove_file(rig.path("hw/config.toml")).unwrap();
    symlink("hookwell.toml", rig.path("dotfiles/current")).unwrap();
    symlink("../dotfiles/current", rig.path("hw/config.toml")).unwrap();
    let cases = "deny echo 'mode=\"shadow\"' >> hookwell.toml\ndeny ln -sf other current\npass echo x >> vimrc";
    rig.decides("dotfiles", &[], cases);

    std::fs::remove_file(rig.path("dotfiles/hookwell.toml")).unwrap();
    has(refusal(&rig.thread("claude", "a").shell("ls")), &["config.toml is a link to", "does not exist"]);
}

#[test]
fn no_wildcard_grants_what_the_guard_protects() {
    let rig = Rig::with(&["reacher"]);
    for file in ["data/.dev.vars", "data/service-account.json", "data/.s3cfg", "data/.env-prod"] {
        rig.write(&format!("project/{file}"), "private");
        has(&rig.fails(&["run", "reacher", "do", "read", file]), &["no wildcard"]);
    }
}

#[test]
fn an_agent_cannot_be_started_without_its_hooks_or_be_given_files_that_switch_them_off() {
    let cases = "deny claude --bare -p x
        deny claude --safe-mode
        deny claude --setting-sources project
        deny CLAUDE_CODE_SIMPLE=1 claude
        deny echo {} > /etc/claude-code/managed-settings.json
        deny rm -r ~/.gemini/extensions/hookwell
        pass claude -p x";
    Rig::guarded().decides("project", &[], cases);
}
