use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Each case is `=== EXPECTED` and then an answer.
const CASES: &str = include_str!("cases.txt");

fn cases() -> Vec<(&'static str, &'static str)> {
    CASES.split("=== ").skip(1).map(|case| case.split_once('\n').unwrap()).collect()
}

fn judge(answer: &str) -> String {
    read(answer)
        .and_then(|reading| reading.verdict())
        .map_or_else(|fault| fault.reason.to_string(), |it| it.to_string())
}

#[test]
fn every_case_has_its_verdict_however_it_was_saved() {
    let saved = |(expected, answer): (_, &str)| {
        [answer.to_owned(), format!("\u{feff}{}\r\n", answer.replace('\n', "\r\n"))].map(|answer| (expected, answer))
    };
    let wrong = cases().into_iter().flat_map(saved).filter(|(expected, answer)| judge(answer) != *expected);
    let wrong: Vec<_> =
        wrong.map(|(expected, answer)| format!("{}, not {expected}: {answer:?}", judge(&answer))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn findings_keep_their_words_and_the_worst_comes_first() {
    let findings =
        read("1. **[P2]** Slow\n\n### P0\nLost data\n  in `save`\n  when full\n\nThat is all.").unwrap().findings;
    let found: Vec<_> = findings.iter().map(|it| format!("{} {}: {}", it.severity, it.title, it.detail)).collect();
    assert_eq!(found, ["P0 Lost data: in `save`\nwhen full", "P2 Slow: "]);
}

#[tokio::test]
async fn the_schema_that_is_sent_admits_what_is_read() {
    let schema = crate::Schema::parse(&schema().to_string()).unwrap();
    let finding = r#"{"severity": "P1", "title": "Off by one", "file": "a.rs", "line": 3, "detail": "Use `<`."}"#;
    let review = format!(r#"{{"outcome": "reviewed", "summary": "One bug.", "findings": [{finding}]}}"#);
    assert_eq!(schema.check(&review).await, Ok(()));
    let read = serde_json::to_value(read(&review).unwrap().findings).unwrap();
    assert_eq!(read[0], finding.parse::<serde_json::Value>().unwrap());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn nothing_after_a_blocking_finding_makes_it_clean((_, rest) in select(cases()), lead in "(|- |1\\. |## |🔴 )") {
        prop_assert_ne!(judge(&format!("{lead}[P1] The lock is never released\n\n{rest}")), "clean");
    }

    #[test]
    fn a_quoted_review_gives_no_verdict((_, answer) in select(cases())) {
        let quoted: String = answer.lines().map(|line| format!("> {line}\n")).collect();
        prop_assert_eq!(judge(&quoted), "no_verdict");
        prop_assert_eq!(judge(&format!("It said:\n`````\n{answer}`````\n")), "no_verdict");
    }

    #[test]
    fn text_with_no_label_and_no_closing_is_never_clean(answer in "([a-mA-M \n`>*#|:.é🔴\\[\\]-]|```|P1x){0,80}") {
        prop_assert_eq!(judge(&answer), "no_verdict");
    }
}
