//! Other spellings of the same program or file.

use std::borrow::Cow;

use crate::path;
use crate::word::is_in;

/// Homebrew and MacPorts install GNU's versions of these with a `g` before the name.
const GNU: &str = "base64 cat chgrp chmod chown cp cut dd echo egrep env fgrep find grep head install ln mkdir mv nice \
                   nohup od printenv printf rm rmdir sed shred sort stdbuf tac tail tar tee time timeout touch \
                   truncate unlink xargs";

/// The text in small letters, as far as a file system that ignores case takes it for a name in ASCII.
pub fn folded(text: &str) -> Cow<'_, str> {
    if !text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
        return text.into();
    }
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{212a}' => folded.push('k'),
            'ſ' => folded.push('s'),
            'ß' | 'ẞ' => folded.push_str("ss"),
            'ﬀ'..='ﬆ' => folded.push_str(["ff", "fi", "fl", "ffi", "ffl", "st", "st"][c as usize - 'ﬀ' as usize]),
            _ => folded.push(c.to_ascii_lowercase()),
        }
    }
    folded.into()
}

/// The name by which a command's first word is known here. On a Mac, `/bin/RM` and `grm` are both `rm`.
pub fn program(word: &str) -> Cow<'_, str> {
    let name = folded(path::name(word));
    match name.strip_prefix('g') {
        Some(plain) if is_in(plain, GNU) => plain.to_owned().into(),
        _ => name,
    }
}
