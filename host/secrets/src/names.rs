//! What a name says of the value under it.

use crate::{is_in, words};

/// The four kinds of name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// A secret that a person may have chosen.
    Password,
    /// A secret that a machine has made.
    Key,
    /// A setting, such as a host, a path or an id. A URL under it may still have a password.
    Setting,
    /// It does not tell.
    Other,
}

/// These count anywhere in a name, and at the end of a word, as in `PGPASSWORD`.
const PASSWORDS: [&str; 4] = ["password", "passwd", "passphrase", "requirepass"];
const KEYS: [&str; 8] = ["secret", "token", "apikey", "accesskey", "privatekey", "secretkey", "credential", "mnemonic"];
/// These count only as the last word: `AUTH_PROVIDER` and `KEY_REPEAT` are settings.
const LAST_PASSWORDS: &str = "pass pwd pw";
const LAST_KEYS: &str = "key keys secrets credentials creds pat salt pepper auth authorization jwt bearer cookie";
/// With one of these before it, `key` counts anywhere.
const BEFORE_KEY: &str = "api access private master signing encryption license";
/// With one of these before it, a key only names something.
const BEFORE_PLAIN_KEY: &str = "cache sort primary foreign partition routing idempotency gpg object range project issue \
    lookup row unique shard host hot recv result site storage";
/// The same for a token.
const BEFORE_PLAIN_TOKEN: &str =
    "page next continuation csrf xsrf cancel cancellation eos bos pad unk design request change";
const PUBLIC: &str = "public pub publishable anon";
/// A random value under a name that ends in one of these only tells things apart.
const IDS: &str = "id ids sid arn sha commit ref digest checksum version address addr name bucket domain host hostname";
/// What may follow the word that counts.
const SUFFIXES: &str = "prod production dev development test staging live local old new base b hex value data v pem";
const SETTINGS: &str = "url urls uri endpoint host hosts hostname port path file dir directory folder home root name id \
    ids arn sid user username email from env environment mode level region zone bucket domain origin origins version \
    type format length len ttl expiry expires expiration in at age lifetime timeout interval limit size count rounds \
    minutes seconds ms days hours enabled disabled required header prefix algorithm alg sock socket model debug \
    provider driver store backend method scope scopes issuer audience policy field label command cmd helper ref sha \
    commit hash digest checksum address addr tz timezone locale lang flag flags workers descriptor fd encryption stdin \
    context cluster namespace regex pattern";

/// The kind of a variable's, a key's or an option's name.
pub fn kind(name: &str) -> Name {
    let mut words: Vec<_> = words(name).filter(|word| !word.starts_with(char::is_numeric)).collect();
    while words.len() > 1 && words.last().is_some_and(|word| is_in(word, SUFFIXES)) {
        words.pop();
    }
    let Some((&last, earlier)) = words.split_last() else { return Name::Other };
    let has = |ends: &[&str]| words.iter().any(|word| ends.iter().any(|end| ends_with(word, end)));
    let after = |before, ends| words.windows(2).any(|pair| is_in(pair[0], before) && is_in(pair[1], ends));
    if is_in(last, SETTINGS) || matches!(name, "PWD" | "OLDPWD" | "GOOGLE_APPLICATION_CREDENTIALS") {
        Name::Setting
    } else if has(&PASSWORDS) || is_in(last, LAST_PASSWORDS) {
        Name::Password
    } else if !has(&["secret"])
        && (after(BEFORE_PLAIN_KEY, "key keys")
            || after(BEFORE_PLAIN_TOKEN, "token")
            || earlier.iter().any(|it| is_in(it, PUBLIC)))
    {
        Name::Setting
    } else if has(&KEYS) || is_in(last, LAST_KEYS) || after(BEFORE_KEY, "key") {
        Name::Key
    } else {
        Name::Other
    }
}

/// Whether a name is that of a password or a key.
pub fn is_secret(name: &str) -> bool {
    may_be_secret(name) && matches!(kind(name), Name::Password | Name::Key)
}

/// Whether the word that makes it a secret's name is its last. `TOKEN_LOCATION` and `passwordInput` may be settings.
pub(crate) fn is_sure(name: &str) -> bool {
    let last = words(name).filter(|word| !word.starts_with(char::is_numeric) && !is_in(word, SUFFIXES)).last();
    last.is_some_and(|word| is_secret(word) && !is_in(word, "auth"))
}

/// Whether a value under it is no secret, however random.
pub(crate) fn is_public(name: &str) -> bool {
    let has = |list| words(name).any(|word| is_in(word, list));
    !has("secret") && (has(PUBLIC) || words(name).last().is_some_and(|last| is_in(last, IDS)))
}

/// Whether a name is that of a URL with a password in it, as a rule.
pub fn is_login_url(name: &str) -> bool {
    const SERVERS: &str =
        "database db postgres postgresql pg mysql mongo mongodb redis amqp rabbitmq broker smtp direct";
    let has = |list| words(name).any(|word| is_in(word, list));
    has("dsn webhook") || (has("connection conn") && has("string str")) || (has(SERVERS) && has("url uri"))
}

/// A quick test that every secret's name passes.
pub(crate) fn may_be_secret(name: &str) -> bool {
    const STARTS: [&[u8; 2]; 11] = [b"pa", b"pw", b"ke", b"se", b"to", b"cr", b"sa", b"pe", b"au", b"jw", b"mn"];
    let is_start = |pair: &[u8]| STARTS.contains(&&[pair[0] | 0x20, pair[1] | 0x20]);
    name.as_bytes().windows(2).any(is_start) || ends_with(name, "bearer") || ends_with(name, "cookie")
}

fn ends_with(word: &str, end: &str) -> bool {
    word.len() >= end.len() && word.as_bytes()[word.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
}
