//! What is sure of the names that `find` passes on.

use hookwell_shell::word::{self, STAR, is_in};

use crate::bounds::child;
use crate::tree::SEVERAL;

const TESTS: &str = "-a -and -empty -executable -false -prune -readable -true -xdev";
const TESTS_WITH_VALUE: &str = "-iname -ipath -iregex -maxdepth -mindepth -mmin -mtime -name -newer -newermt -path \
    -perm -regex -size -type -user -wholename";

#[derive(Default)]
pub(crate) struct Found<'a> {
    /// Every name is one of these, or below one.
    pub(crate) roots: Vec<&'a str>,
    /// No name is a link.
    pub(crate) has_no_links: bool,
    /// No name matches one of these patterns, which end in `*`.
    left_out: Vec<&'a str>,
    depth: Option<usize>,
}

impl<'a> Found<'a> {
    pub(crate) fn below(roots: &[&'a str]) -> Self {
        Self { roots: if roots.is_empty() { vec!["."] } else { roots.into() }, ..Self::default() }
    }

    /// `arguments` are those before the only action. Without an action, `find` prints what any alternative selects.
    pub(crate) fn by_find(arguments: &[&'a str], has_action: bool) -> Option<Self> {
        let roots = arguments.iter().take_while(|word| !word.starts_with(['-', '(', ')', '!', ','])).count();
        let (mut found, mut rest) = (Self::below(&arguments[..roots]), &arguments[roots..]);
        let (mut nesting, mut is_negated, mut has_alternatives) = (0_usize, false, false);
        while let [first, after @ ..] = rest {
            rest = after;
            match *first {
                "!" | "-not" => {
                    is_negated = !is_negated;
                    continue;
                }
                "(" => nesting += 1,
                ")" => nesting = nesting.checked_sub(1)?,
                "-o" | "-or" if nesting == 0 => {
                    (found.has_no_links, found.left_out, has_alternatives) = (false, Vec::new(), true);
                }
                "-o" | "-or" => {}
                _ if is_in(first, TESTS) => {}
                _ if is_in(first, TESTS_WITH_VALUE) => {
                    let (value, after) = rest.split_first()?;
                    rest = after;
                    match (*first, is_negated, nesting) {
                        ("-maxdepth", ..) => found.depth = found.depth.max(Some(value.parse().ok()?)),
                        ("-type", false, 0) => found.has_no_links |= matches!(*value, "f" | "d"),
                        ("-path", true, 0) if value.ends_with('*') => found.left_out.push(value),
                        _ => {}
                    }
                }
                _ => return None,
            }
            is_negated = false;
        }
        if has_alternatives && !has_action {
            (found.has_no_links, found.left_out) = (false, Vec::new());
        }
        (nesting == 0 && !arguments.contains(&SEVERAL)).then_some(found)
    }

    /// Whether a name below `path`, which is at or below `root`, could be passed on.
    pub(crate) fn enters(&self, root: &str, path: &str) -> bool {
        let depth = hookwell_shell::path::parts(&path[root.len()..]).count();
        let leaves_out = |pattern: &&str| {
            !pattern.contains(['?', '[', '\\'])
                && word::matches_hidden(&pattern.replace('*', &STAR.to_string()), &child(path, ""))
        };
        // Versions differ over how they spell the names below `a/`.
        self.depth.is_none_or(|most| depth < most) && (root.ends_with('/') || !self.left_out.iter().any(leaves_out))
    }
}
