use sha2::{Digest, Sha256};

use crate::rig::Rig;

const FLAGS: &str = "--runner host-subagent --result ../result";

#[test]
fn a_result_is_bound_to_its_prompt_by_their_hashes() {
    let (rig, result) = (Rig::new(), "\u{feff}[P1] A bug\r\n");
    rig.write("result", result);
    let ran = rig.review(&format!("{FLAGS} --model sonnet"));
    ran.ends("0 completed - findings");
    let record = ran.record();
    assert_eq!(record["input_sha256"], format!("{:x}", Sha256::digest("Review this.")));
    assert_eq!(record["output_sha256"], format!("{:x}", Sha256::digest(result)));
    assert_eq!([&record["capabilities"]["label"], &record["family"]], ["host-dispatched review", "anthropic"]);
    rig.review(&format!("{FLAGS} --native-model o3")).ends("3 unavailable unknown_family unavailable");
}

#[test]
fn a_result_that_is_missing_or_unfit_is_no_review() {
    let rig = Rig::new();
    rig.review(FLAGS).ends("3 unavailable no_result unavailable");
    for (result, ending) in [
        (Vec::new(), "3 unavailable empty_output"),
        (b"\xff\xfeN\0".into(), "1 failed garbled_output"),
        (vec![b'x'; 2 << 20], "1 failed output_too_large"),
    ] {
        rig.write("result", result);
        rig.review(FLAGS).ends(&format!("{ending} unavailable"));
    }
    for flags in ["--runner host-subagent", "--runner host-subagent --result ../prompt", "--runner api --result x"] {
        rig.review(flags).ends("2 failed invalid_input unavailable");
    }
}
