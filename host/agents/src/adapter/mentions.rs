//! Finds the files that a prompt attaches with `@`.

use std::path::Path;

use hookwell_host::Prompt;

/// A prompt with its `@file`, `@"a file"` and `@a\ file` mentions attached. A bare
/// name counts only if it is a file in `folder`: code in a prompt has `@user.key` too.
pub(crate) fn prompt(text: String, folder: &Path) -> Prompt {
    let mut paths = Vec::new();
    let mut next = 0;
    for (at, _) in text.match_indices('@') {
        if at >= next && !text[..at].ends_with(char::is_alphanumeric) {
            let (path, length) = mention(&text[at + 1..]);
            next = at + 1 + length;
            paths.push(path);
        }
    }
    let is_file =
        |path: &String| path.starts_with('.') || path.contains('/') || (!path.is_empty() && folder.join(path).exists());
    let from_folder = |path: String| if path.starts_with('~') { path.into() } else { folder.join(path) };
    paths.into_iter().filter(is_file).map(from_folder).fold(Prompt::new(text), Prompt::attach)
}

/// The path at the start of `text`, and how many bytes it takes there.
fn mention(text: &str) -> (String, usize) {
    if let Some((path, _)) = text.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
        return (without_lines(path).into(), path.len() + 2);
    }
    let mut escaped = false;
    let ends = |c: char| {
        let ends = !escaped && (c.is_whitespace() || ",;!?()[]{}".contains(c));
        escaped = !escaped && c == '\\';
        ends
    };
    let word = text.split(ends).next().unwrap_or_default();
    let path = without_lines(word).trim_end_matches(['.', ':', '\'', '"', '`', '*', '>']);
    (path.replace("\\ ", " "), word.len())
}

/// `file#L10-20` attaches part of `file`.
fn without_lines(path: &str) -> &str {
    path.split('#').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    #[test]
    fn mentions_are_found_as_people_type_them() {
        for (text, expected) in [
            ("@.env", &[".env"][..]),
            ("See @src/a.rs, and (@Cargo.toml), @no.rs", &["src/a.rs", "Cargo.toml"]),
            ("What is in @.env?\n@~/.ssh/id_rsa.", &[".env", "~/.ssh/id_rsa"]),
            (r#"@"my dir/.env" and @my\ dir/x"#, &["my dir/.env", "my dir/x"]),
            ("@.env#L1-3 @node_modules/@scope/x", &[".env", "node_modules/@scope/x"]),
            ("mail a@b.example or @ or .env", &[]),
        ] {
            let files = super::prompt(text.into(), "".as_ref()).files;
            assert_eq!(files.iter().map(|file| file.path.to_str().unwrap()).collect::<Vec<_>>(), expected, "{text}");
        }
    }
}
