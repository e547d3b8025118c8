//! Who signed an extension.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// An SSH public key, with no comment. Comparing two needs no cryptography, so a hook can.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Signer(String);

impl FromStr for Signer {
    type Err = &'static str;

    /// Takes a line of a `.pub` file, or one of `allowed_signers` with a name before the key.
    fn from_str(line: &str) -> Result<Self, Self::Err> {
        let is_kind = |word: &str| ["ssh-", "ecdsa-", "sk-"].iter().any(|start| word.starts_with(start));
        let is_base64 = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        let words: Vec<_> = line.split_whitespace().filter(|word| *word != "namespaces=\"hookwell\"").collect();
        let is_key = |pair: &[&str]| is_kind(pair[0]) && pair[1].starts_with("AAAA") && is_base64(pair[1]);
        match words.windows(2).position(is_key) {
            None => Err("a signer is an SSH public key, such as \"ssh-ed25519 AAAA…\""),
            Some(at) if at > 1 || words[..at].iter().any(|it| it.contains('=') || it.ends_with("authority")) => {
                Err("a signer's options would be ignored; leave out what comes before the key")
            }
            Some(at) if words[at + 2..].windows(2).any(is_key) => Err("that is more than one key; give each by itself"),
            Some(at) => Ok(Self(words[at..at + 2].join(" "))),
        }
    }
}

impl TryFrom<String> for Signer {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, Self::Error> {
        line.parse()
    }
}

impl From<Signer> for String {
    fn from(signer: Signer) -> Self {
        signer.0
    }
}

impl fmt::Display for Signer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Signer;

    #[test]
    fn a_key_is_the_same_however_it_is_listed() {
        for line in ["ssh-ed25519 AAAAb", " ssh-ed25519\tAAAAb me@laptop \r", "me@example.com ssh-ed25519 AAAAb"] {
            assert_eq!(line.parse::<Signer>().unwrap().to_string(), "ssh-ed25519 AAAAb");
        }
        for line in [
            "SHA256:abc",
            "~/.ssh/id_ed25519.pub",
            "a cert-authority ssh-ed25519 AAAAb",
            "a valid-before=\"20200101\" ssh-ed25519 AAAAb",
            "ssh-ed25519 AAAAb\nssh-ed25519 AAAAc",
        ] {
            assert!(line.parse::<Signer>().is_err(), "{line}");
        }
    }
}
