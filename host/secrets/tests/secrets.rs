//! What counts as a secret, and what never does. All values are made up.

use hookwell_secrets::names::{self, Name};
use hookwell_secrets::{env_file, labelled, logins, variable};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn of_file(text: &str) -> Vec<String> {
    env_file::secrets(text).iter().map(|it| format!("{}={}", it.name, it.value)).collect()
}

/// A line has its secrets between `«` and `»`.
#[track_caller]
fn check(lines: &str, find: impl Fn(&str) -> Vec<std::ops::Range<usize>>) {
    for line in lines.lines().map(str::trim) {
        let text = line.replace(['«', '»'], "");
        let wanted: Vec<_> = line.split('«').skip(1).filter_map(|rest| rest.split('»').next()).collect();
        assert_eq!(find(&text).into_iter().map(|span| &text[span]).collect::<Vec<_>>(), wanted, "{line}");
    }
}

#[test]
fn names() {
    for (kind, list) in [
        (Name::Password, "DB_PASSWORD PGPASSWORD smtpPass MYSQL_PWD PASSWORD_ADMIN passphrase"),
        (
            Name::Key,
            "API_KEY apiKey _authToken SECRET_KEY_BASE GH_TOKEN_2 API_KEY_OPENAI client-key-data NEXT_PUBLIC_SECRET",
        ),
        (
            Name::Setting,
            "PWD TOKEN_URL PASSWORD_MIN_LENGTH SSH_AUTH_SOCK KEY_PATH CACHE_KEY nextPageToken STRIPE_PUBLIC_KEY",
        ),
        (Name::Other, "MAX_TOKENS KEYBOARD AUTHOR MONKEY BYPASS TOKENIZERS_PARALLELISM"),
    ] {
        for name in list.split(' ') {
            assert_eq!(
                (names::kind(name), names::is_secret(name)),
                (kind, matches!(kind, Name::Key | Name::Password)),
                "{name}"
            );
        }
    }
}

#[test]
fn settings_and_stand_ins_are_no_secrets_under_any_name() {
    let harmless = "5432 true False localhost localhost:5432 10.0.0.7 db.internal postgres password root \
                    changeme your-api-key-here <token> ${TOKEN} $OTHER {{token}} /run/secrets/db ./key.pem \
                    xxxxxxxx ******** 12345678 op://vault/item/field https://example.com/a redis://localhost:6379";
    for value in harmless.split(' ').chain([""]) {
        assert_eq!(variable::secrets("DB_PASSWORD", value), [], "{value}");
    }
    for value in [
        "hunter2",
        "$uperMario64",
        "kq8{{zP2m$(x",
        "yourm0m1987",
        "Blue7.dev",
        "/k3Jd9x+Qw/Lm2Zp8/Rt5Vb7Nc",
        "super-secret-password",
        "Password123!",
        "made-up-value",
        "correct horse battery",
        "/k3Zq8wLx+Vb9XmT4rLw8ZcN1y",
        "$2b$12$Vb9XmT4rLw8",
        "83920174",
    ] {
        assert_eq!(variable::secrets("DB_PASSWORD", value).len(), 1, "{value}");
    }
}

#[test]
fn an_env_file_reads_alike_however_it_was_saved() {
    for text in [
        "PORT=1\nA_KEY=k3Zq8wLx\n",
        "\u{feff}A_KEY=k3Zq8wLx\r\nPORT=1\r\n",
        "PORT=1\rA_KEY=k3Zq8wLx\r",
        "  export A_KEY = \"k3Zq8wLx\"  # of the shop",
        "A_KEY='k3Zq8wLx'\t\n",
        "A_KEY=k3Zq8wLx # of the shop",
        "# A_KEY=k3Zq8wLx",
        "A_KEY: k3Zq8wLx",
        "NOTE=\"left open\nA_KEY=\"k3Zq8wLx\"",
        "what is this?\nA_KEY=k3Zq8wLx",
        "A_KEY=${OTHER:-k3Zq8wLx}",
    ] {
        assert_eq!(of_file(text), ["A_KEY=k3Zq8wLx"], "{text:?}");
    }
}

#[test]
fn an_env_file_has_secrets_under_other_names_too() {
    let key = "Zk8Qw3Lm9Xp2Rt7Vb4Nc6Hd1";
    assert_eq!(
        of_file(&format!("STRIPE={key}\nPROJECT_ID={key}x\nMODEL=claude-sonnet-4-20250514")),
        [format!("STRIPE={key}")]
    );
    assert_eq!(of_file(&format!("A_KEY=\"-----BEGIN\n{key}\n-----END\"\nPORT=1")).last(), Some(&format!("={key}")));
    assert_eq!(
        of_file(&format!("SLACK_WEBHOOK_URL=https://example.com/a/{key}")),
        [format!("SLACK_WEBHOOK_URL={key}")]
    );
    for line in "S3_KEY=@ PROJECT_TOKEN=@ GPG_KEY=@ VAULT_SECRET_ID=@ API_HASH=@ AUTH_HEADER=\"Bearer\t@\" RPC_URL=https://a.b/v2/@ A=https://a.b/c?sig=@&d=1".split(' ') {
        assert_eq!(env_file::secrets(&line.replace('@', key)).first().map(|it| it.value), Some(key), "{line}");
    }
    assert_eq!(of_file("DB_URL=postgres://app:SuperSecret123@db"), ["DB_URL=SuperSecret123"]);
    assert_eq!(of_file("TOKEN_LOCATION=headers\nPASSWORD_HASHER=bcrypt\nAUTH=keycloak\nSTORAGE_KEY=settings"), [""; 0]);
    assert_eq!(of_file("DB=Server=db;Password=k3Zq8wLx;"), ["DB=k3Zq8wLx"]);
    assert_eq!(of_file("DB_USER=bakery\nDB_PASSWORD=bakery"), [""; 0]);
}

#[test]
fn passwords_in_urls_and_options() {
    let lines = r#"postgres://app:«k3Zq8wLx»@db:5432/shop redis://:«p@ss9w»@cache amqp://a:«k3Z/q8wLx»@mq
        origin https://«Zk8Qw3Lm9Xp2Rt7Vb4Nc6Hd1»@example.com/a.git (fetch)
        {"url":"pgsql:\/\/crm:«k3Zq8wLx»@db\/crm"}
        dsn = "ledger:«k3Zq8wLx»@tcp(127.0.0.1:3306)/ledger"
        postgres://postgres:postgres@db postgres://shop:shop@db a://u:${PW}@h a://u:<pw>@h a://u:%s@h a://u:***@h
        ssh://git@example.com:22/a http://localhost:3000/@me https://example.com/a@1.2 http://host:port/a@b
        app --password «k3Zq8wLx» --db-password=«sunshine» --token «Zk8Qw3Lm9Xp2Rt7Vb4Nc6Hd1»
        mysql -u root -p«k3Zq8wLx» shop; redis-cli -a «k3Zq8wLx» ping; curl -u me:«k3Zq8wLx» a
        Use the --password flag, --password=PASSWORD, --password <pw>, --password-stdin a1b2 or --token abc.
        cargo test login -p my-crate; cd mongo; mkdir -p data/db1; find mysql -print0; docker run --name mongo -p 1:2/tcp
        docker://node:20-alpine@sha256:ab webpack://app:main/./node_modules/@babel/a docker login -p «k3Zq8wLx»
        mkdir -p a1b2c3; docker run -p 8080:80 mysql; mysql -p shop"#;
    check(lines, logins::find);
}

#[test]
fn values_after_a_secrets_name() {
    let lines = r#"api_token: «Zk8Qw3Lm9Xp2Rt7Vb4Nc6Hd1»
        {"clientSecret": "«9f8a7b6c5d4e3f2a1b0c»", "password": "«Winter2024!»"}
        config/.env:3:DB_PASSWORD=«correct-horse»
        AUTHORIZATION: basic «eC1hY2Nlc3MtdG9rZW46a2pkYWlB»
        GET /a?token=«Zk8Qw3Lm9Xp2Rt7Vb4Nc6Hd1»&page=2
        <password>«k3Zq8wLx»</password> <token>none</token> - name: DB_PASSWORD   value: «k3Zq8wLx»
        --- PASS: TestParseV2Config (0.00s) pub password: Base64String, let password = utf8Decoder;
        passwordInput: '#pw-input-1', "password": "密码长度至少8位", "@inquirer/password": "4.0.0-alpha.1"
        baseToken: "0xC02aaA39b223FE8D0A0e5C4F27eAD9083C756Cc2", storageKey: "9f8a7b6c5d4e3f2a1b0c"
        token = base64UrlEncodedToken; password = hashedPassword2; secret = config.oauth2.secret
        password: "Password123!", token: process.env.TOKEN, apiKey: "your-api-key", key: "9f8a7b6c5d4e3f2a1b0c"
        if password == other9value { cache_key = "9f8a7b6c5d4e3f2a1b0c"; Token::Utf8Literal16 }"#;
    check(lines, |text| labelled::find(text, false).into_iter().map(|it| it.value).collect());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_generated_key_is_found(key in "[A-Za-z0-9]{32,48}|[a-f0-9]{32,64}") {
        prop_assert_eq!(of_file(&format!("A_KEY={key}")), [format!("A_KEY={key}")]);
        prop_assert_eq!(labelled::find(&format!("token: {key}"), false).len(), 1);
    }

    #[test]
    fn any_text_gives_spans_within_it(text in r#"(token|--password|://|@tcp\(|mysql -p|k3Zq8wLx|[=:@"' \\/#\n\ré>-]){0,24}"#) {
        let spans = labelled::find(&text, true).into_iter().map(|it| it.value).chain(logins::find(&text));
        prop_assert!(spans.into_iter().all(|span| text.get(span).is_some_and(|it| !it.is_empty())));
        prop_assert!(env_file::secrets(&text).iter().all(|it| text.contains(it.value)));
    }
}
