//! What holds for any text.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::formats::FORMATS;
use crate::guard::{Action, judge};
use crate::scan;

/// Pieces of keys, armour, escapes and shell syntax, in any order.
fn debris() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        (0..FORMATS.len()).prop_map(|index| FORMATS[index].prefix.to_owned()),
        select(block("PRIVATE KEY")),
        any::<u64>().prop_map(token),
        "[ \n\\\\=.%'\"<>|$()-]{1,3}",
        "\\PC{0,4}",
    ];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_key_becomes_a_marker_that_is_recognised(index in 0..FORMATS.len(), seed: u64, before in "\\PC{0,12}", after in "\\PC{0,12}") {
        let kind = FORMATS[index].kind;
        let (label, key) = sample(&FORMATS[index], seed);
        let output = redacted(&format!("{before} {label}{key} {after}"), &defaults());
        prop_assert_eq!(&output, &format!("{before} {label}{} {after}", mark(kind)));
        prop_assert_eq!(marker::find(&output), Some(kind));
    }

    #[test]
    fn keys_are_in_order_and_lines_are_kept(text in debris()) {
        let keys = scan::keys(&text, &defaults());
        prop_assert!(keys.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        prop_assert_eq!(redacted(&text, &defaults()).matches('\n').count(), text.matches('\n').count());
    }

    #[test]
    fn a_key_on_its_own_line_never_survives(before in debris(), after in debris(), seed: u64) {
        let key = token(seed);
        let output = redacted(&format!("{before}\n{key}\n{after}"), &defaults());
        prop_assert!(!output.contains(&key[4..]));
    }

    #[test]
    fn no_cut_leaves_a_full_line_of_a_private_key(cut in 0..270_usize) {
        let lines = block("PRIVATE KEY");
        let whole = lines.join("\n");
        for piece in <[&str; 2]>::from(whole.split_at(cut)) {
            let output = redacted(piece, &defaults());
            prop_assert!(lines[1..4].iter().all(|line| !output.contains(line)), "{}", output);
        }
    }

    #[test]
    fn no_command_brings_its_key_into_the_reason(before in debris(), seed: u64) {
        let key = token(seed);
        let decision = judge(&Action::Shell(&format!("{before} echo {key} > {key}"), "/project"), &host(json!({})), &defaults());
        let shown = format!("{decision:?}");
        prop_assert!(!shown.contains(&key[4..]));
    }
}
