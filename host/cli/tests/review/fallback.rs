use crate::provider::{Provider, answer, openai};
use crate::rig::{Rig, has};

#[test]
fn a_fallback_is_used_only_when_named_and_is_announced() {
    let provider = Provider::start([(); 2].map(|()| openai("gpt-5", "No findings.")));
    let rig = Rig::new().served("OPENAI", &provider);
    rig.review("--runner codex-cli").ends("3 unavailable not_installed unavailable");
    assert!(provider.requests().is_empty());

    let ran = rig.review("--runner codex-cli --model gpt-5 --fallback api");
    ran.ends("0 completed - clean");
    has(&ran.err, "\ncodex-cli unavailable; using api\n");
    assert_eq!([&ran.record()["runner"], &ran.record()["fallback_from"]], ["api", "codex-cli"]);
    assert_eq!(provider.requests()[0].body["model"], "gpt-5");

    rig.configure("runner = 'codex-cli'\nfallback = 'api'\nrunners.api.model = 'o3'");
    has(&rig.run("review --prompt ../prompt --model gpt-5").out, "label=supplied-input-review");
    assert_eq!(provider.requests()[0].body["model"], "o3");
}

#[test]
fn a_rejected_key_gives_way_and_an_answer_does_not() {
    let provider = Provider::start([answer("401 No", ""), openai("gpt-5", "I must decline."), openai("gpt-5", "Hm.")]);
    let rig = Rig::new().served("OPENAI", &provider);
    rig.install_claude("No findings.", "claude-x");
    let review = || rig.review("--runner api --model gpt-5 --fallback claude-cli");
    review().ends("0 completed - clean");
    assert!(!rig.read("argv").contains("gpt-5"));
    review().ends("3 unavailable refusal unavailable");
    review().ends("0 unverified no_verdict unverified");
}

#[test]
fn a_fallback_is_held_to_the_same_rules() {
    let rig = Rig::new();
    rig.review("--runner codex-cli --fallback api").ends("3 unavailable no_key unavailable");
    rig.install_claude("No findings.", "claude-x");
    rig.review("--runner codex-cli --fallback claude-cli --native-model opus")
        .ends("3 unavailable same_family unavailable");
}
