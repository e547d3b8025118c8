use crate::provider::{Provider, openai};
use crate::rig::{KEY, Rig, has};

#[test]
fn a_reviewer_of_the_same_or_an_unknown_family_is_not_asked() {
    let provider = Provider::start([openai("gpt-5", "No findings.")]);
    let rig = Rig::new().served("OPENAI", &provider).with("CODEX_API_KEY", KEY);
    ["claude", "codex"].iter().for_each(|name| rig.install(name, "9.0.0", "echo > ~/started"));
    for (flags, reason) in [
        ("api --model azure/gpt-5 --native-model o3", "same_family"),
        ("api --native-model o3", "same_family"),
        ("api --model house --native-model o3", "unknown_family"),
        ("api --model gpt-5 --native-model house", "unknown_family"),
        ("claude-cli --native-model opus", "same_family"),
        ("codex-cli --native-model opus", "unknown_family"),
    ] {
        rig.review(&format!("--runner {flags}")).ends(&format!("3 unavailable {reason} unavailable"));
    }
    assert!(provider.requests().is_empty() && rig.read("started").is_empty());
}

#[test]
fn a_reply_that_shows_the_wrong_family_is_refused_afterwards() {
    let provider =
        Provider::start(["anthropic/claude-x", "house", "gpt-5.1"].map(|model| openai(model, "No findings.")));
    let rig = Rig::new().served("OPENAI", &provider);
    let review = || rig.review("--runner api --model gpt-5 --native-model opus");
    let ran = review();
    ran.ends("3 unavailable same_family unavailable");
    assert_eq!([&ran.record()["model"], &ran.record()["family"]], ["anthropic/claude-x", "anthropic"]);
    review().ends("3 unavailable unknown_family unavailable");
    review().ends("0 completed - clean");

    rig.install_claude("No findings.", "glm-4.6");
    has(
        &rig.review("--runner claude-cli --native-model zai/glm-5").ends("3 unavailable same_family unavailable"),
        "zai",
    );
}

#[test]
fn the_config_adds_families() {
    let rig = Rig::new();
    rig.install_claude("No findings.", "house-2");
    rig.configure("families = { acme = ['house'], openai = ['router'] }");
    let ran = rig.review("--runner claude-cli --native-model router-large");
    ran.ends("0 completed - clean");
    assert_eq!(ran.record()["family"], "acme");
}
