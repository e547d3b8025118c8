//! What is redacted, and what is left alone.

use super::*;
use crate::alphabet::BASE32;
use crate::formats::{self, FORMATS};

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(redacted(text, &defaults()), expected, "for {text}");
}

#[test]
fn every_format_is_known_at_its_length_and_not_below() {
    for format in FORMATS {
        let (label, key) = sample(format, 1);
        check(&format!("a {label}{key} b"), &format!("a {label}{} b", mark(format.kind)));
        let short = format!("{label}{}", &key[..key.len() - 1]);
        assert!(!redacted(&short, &defaults()).contains(format.kind), "{short}");
    }
}

#[test]
fn the_manual_lists_every_kind() {
    let manual = include_str!("../../../../docs/extensions/secrets.md");
    for kind in formats::kinds() {
        assert!(manual.contains(&format!("`{kind}`")), "{kind}");
    }
}

#[test]
fn a_key_is_found_in_any_surroundings() {
    for template in [
        "KEY",
        "TOKEN=KEY\r\n",
        "It is KEY.",
        "https://me:KEY@example.com",
        r#"{"log":"one\nKEY\ttwo"}"#,
        r"token\u003dKEY",
        "next=%3Ftoken%3DKEY%26",
        "\x1b[01;31m\x1b[KKEY\x1b[m",
        "\x1b[32mKEY",
        "密钥KEYé",
        "-KEY\n+KEY",
        "KEY,KEY",
    ] {
        let fill = |key: &str| template.replace("KEY", key);
        check(&fill(&token(1)), &fill(&mark("github-token")));
    }
}

#[test]
fn a_key_with_no_prefix_is_found_by_its_label() {
    let secret = format!("{}/{}+", random(&BASE62, 18, 1), random(&BASE62, 20, 2));
    for template in [
        "aws_secret_access_key = @",
        "export AWS_SECRET_ACCESS_KEY='@'",
        r#"{\"SecretAccessKey\": \"@\"}"#,
        "{ secretAccessKey: \"@\" }",
    ] {
        check(&template.replace('@', &secret), &template.replace('@', &mark("aws-secret-key")));
    }
    check(&secret, &secret);
}

#[test]
fn examples_placeholders_and_lookalikes_stay() {
    for pieces in [
        ["AKIA", "IOSFODNN7EXAMPLE"],
        ["aws_secret_access_key = ", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"],
        ["ghp_", "16C7e42F292c6912E7710c838347Ae178B4a"],
        ["ghp_", &"x".repeat(36)],
        ["ghp_", "abcdefghijklmnopqrstuvwxyz0123456789"],
        ["glpat-", "your-access-token-goes-here"],
        ["glpat-", "YOUR_ACCESS_TOKEN_GOES_HERE"],
        ["xoxb-", "000000000000-000000000000-aaaaaaaaaaaaaaaaaaaaaaaa"],
        ["sk_test_", &random(&BASE62, 24, 1)],
        ["AKIA", &random(&BASE32, 17, 1)],
        ["AKIA", &(random(&BASE32, 16, 1) + "z")],
        ["risk-", &random(&BASE62, 48, 1)],
        ["npm_", "config_user_agent_with_a_very_long_name_indeed"],
        ["AWS_SECRET_ACCESS_KEY=", "${{ secrets.AWS_SECRET_ACCESS_KEY }}"],
    ] {
        check(&pieces.concat(), &pieces.concat());
    }
}

#[test]
fn a_private_key_goes_whole_and_later_lines_keep_their_numbers() {
    let mark = mark("private-key");
    for label in
        ["PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "ENCRYPTED PRIVATE KEY", "PGP PRIVATE KEY BLOCK"]
    {
        let lines = block(label);
        for separator in [
            "\n",
            "\r\n",
            " ",
            r"\n",
            r"\\n",
            "\n    ",
            "\n+",
            "\n-",
            "\n    12\t",
            "\n12→",
            "\\n\" +\n\"",
            "\nkeys/id.pem:7:",
        ] {
            let breaks = "\n".repeat(5 * separator.matches('\n').count());
            check(&format!("a {} b", lines.join(separator)), &format!("a {mark}{breaks} b"));
        }
    }
}

#[test]
fn a_private_key_is_found_with_fields_or_cut_off() {
    let (mark, lines) = (mark("private-key"), block("RSA PRIVATE KEY"));
    let fields = "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F1E2D3C4B5A69780F1E2D3C4B5A6978\n\n";
    for (text, expected) in [
        (format!("{}{fields}{}", lines[0], lines[1..].join("\n")), format!("{mark}{}", "\n".repeat(8))),
        (lines[..3].join("\n") + "\nExit code 1", format!("{mark}\n\n\nExit code 1")),
        (lines[..5].join(r"\n") + "...", format!("{mark}...")),
        (format!("tail:\n{}\ndone", lines[2..].join("\n")), format!("tail:\n{mark}\n\n\n\ndone")),
        (format!(r"tail:\n{}", lines[2..].join(r"\n")), format!(r"tail:\n{mark}")),
    ] {
        check(&text, &expected);
    }
}

#[test]
fn armour_with_no_private_key_stays() {
    let lines = block("PRIVATE KEY");
    let (header, footer, certificate) = (&lines[0], &lines[5], block("CERTIFICATE").join("\n"));
    for text in [
        block("PUBLIC KEY").join("\n"),
        format!("if line == \"{header}\" {{ read_until(\"{footer}\") }}"),
        format!("{header}\nMIIEvQIBADANBg...\n{footer}"),
        format!("{header}\n{}\n{footer}", "X".repeat(64)),
        format!("{header}\nEXAMPLE{}\n{footer}", lines[1]),
        format!("a.py:1:{header}\n/home/someone/projects/Service/src/keys/loader.py:2:"),
        format!("{header}\n{certificate}\n{footer}"),
    ] {
        check(&text, &text);
    }
}

#[test]
fn every_part_is_kept_and_clean_output_is_not_rewritten() {
    let parts = ["out".to_owned(), token(1), String::new()];
    assert_eq!(marker::redact(&parts, "", &defaults()).unwrap(), ["out", &mark("github-token"), ""]);
    assert_eq!(marker::redact(&parts[..1], "", &defaults()), None);
}

#[test]
fn settings_change_what_is_a_key() {
    let (key, own) = (token(1), format!("acme_{}", random(&BASE62, 20, 1)));
    for (changes, text, expected) in [
        (json!({"redact-output": false}), &key, &key),
        (json!({"ignore-kinds": ["github-token"]}), &key, &key),
        (json!({"allow-keys": [key[32..]]}), &key, &key),
        (json!({"allow-keys": ["", "ghp_"]}), &key, &mark("github-token")),
        (json!({"extra-prefixes": ["acme_"]}), &own, &mark("custom-key")),
        (json!({"extra-prefixes": [""]}), &own, &own),
    ] {
        assert_eq!(&redacted(text, &settings(changes.clone())), expected, "with {changes}");
    }
}

#[test]
fn the_manifest_offers_exactly_the_kinds_that_are_found() {
    let kinds = formats::kinds().chain([formats::PRIVATE_KEY]);
    let kinds: std::collections::BTreeSet<_> = kinds.collect();
    assert_eq!(manifest()["settings"]["ignore-kinds"]["choices"], json!(kinds));
}
