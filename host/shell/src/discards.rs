//! The git commands that discard uncommitted work, and which files each takes.

use crate::word::{self, DEEP};
use crate::{Command, GIT_OPTIONS, Options, path};

/// A command that discards what some files hold.
#[derive(Clone, Debug)]
pub struct Discard {
    /// The subcommand and the option that discards, for a message.
    pub form: &'static str,
    /// What it takes.
    pub takes: Takes,
    /// The folder that git works in, as seen from the command's. `None` if an option or variable moves the repository.
    pub folder: Option<String>,
    /// With none, it takes from the whole repository.
    pub pathspecs: Vec<String>,
    /// The first operand of `checkout`, which may be a commit or a path. Only the repository can tell:
    /// see [`Discard::if_commit`].
    pub name: Option<String>,
    /// It takes one side of a conflict, and for any other file the staged content.
    pub picks_side: bool,
    /// The content comes from a commit, and not from the index.
    pub has_source: bool,
    is_forced: bool,
    /// `clean --exclude`.
    spared: Vec<String>,
}

/// The kinds of unsaved work that a command discards.
#[derive(Clone, Copy, Debug)]
pub struct Takes {
    /// Changes that are not staged.
    pub unstaged: bool,
    /// Staged changes.
    pub staged: bool,
    /// What was done so far in a file with a conflict.
    pub conflicts: bool,
    /// Untracked files.
    pub untracked: bool,
    /// Ignored files.
    pub ignored: bool,
    /// Those two in folders with no tracked file as well.
    pub folders: bool,
    /// It works in the repository itself.
    pub own: bool,
    /// It works in the repositories inside.
    pub nested: bool,
}

const NONE: Takes = Takes {
    unstaged: false,
    staged: false,
    conflicts: false,
    untracked: false,
    ignored: false,
    folders: false,
    own: true,
    nested: false,
};
const UNSTAGED: Takes = Takes { unstaged: true, ..NONE };
const CHANGES: Takes = Takes { staged: true, ..UNSTAGED };
const TRACKED: Takes = Takes { conflicts: true, ..CHANGES };
const ALL: Takes = Takes { untracked: true, folders: true, nested: true, ..TRACKED };

/// A git command's own options, its subcommand, and the words after that. `None` for any other program.
pub fn git<'a>(command: &Command<'a>) -> Option<(Options<'a>, &'a str, &'a [String])> {
    let (global, rest) = (command.program() == "git").then(|| Options::leading(command.args(), GIT_OPTIONS))?;
    let (subcommand, args) = rest.split_first().filter(|_| !global.has("--help"))?;
    Some((global, subcommand, args))
}

/// The folder that git's own options lead to, as seen from the command's.
pub fn folder(global: &Options) -> String {
    global.values("-C").take(8).fold(".".to_owned(), |folder, next| path::join(&folder, next))
}

fn spec(subcommand: &str) -> Option<&'static str> {
    Some(match subcommand {
        "reset" => {
            "--hard --soft --mixed --merge --keep -U|--unified|--inter-hunk-context|--pathspec-from-file= \
             --recurse-submodules -h|--help"
        }
        "checkout" => {
            "-f|--force -b|-B|--orphan= -p|--patch -2|-3|--theirs|--ours --conflict= --pathspec-from-file= \
             -U|--unified= --inter-hunk-context= -d|-t|--track|--detach --recurse-submodules -h|--help"
        }
        "switch" => {
            "-f|--force --discard-changes -c|-C|--create|--force-create= --orphan= --conflict= --recurse-submodules \
             -h|--help"
        }
        "restore" => {
            "-S|--staged -W|--worktree -s|--source= -2|-3|--theirs|--ours --conflict= --pathspec-from-file= \
             -U|--unified= --inter-hunk-context= --recurse-submodules -h|--help"
        }
        "clean" => "-f|--force -n|--dry-run -i|--interactive -e|--exclude= -d -x -X -h|--help",
        "rm" | "worktree" | "submodule" | "checkout-index" | "read-tree" => {
            "-f|--force -n|--dry-run --cached --reset -u --prefix= -h|--help"
        }
        _ => return None,
    })
}

/// What a command discards, if it is such a git command.
pub fn of(command: &Command) -> Option<Discard> {
    let (global, subcommand, args) = git(command)?;
    let options = Options::parse(args, spec(subcommand)?);
    if options.has("--help") || options.has("--dry-run") {
        return None;
    }
    let (is_forced, operands) = (options.has("--force"), &options.operands[..]);
    let (mut folder, mut name) = (folder(&global), None);
    let (form, takes, pathspecs): (_, _, &[&str]) = match (subcommand, operands) {
        ("reset", _) => {
            match options.given.iter().rfind(|it| word::is_in(it.0, "--hard --soft --mixed --merge --keep"))?.0 {
                "--hard" => ("reset --hard", TRACKED, &[]),
                "--merge" => ("reset --merge", Takes { staged: true, ..NONE }, &[]),
                _ => return None,
            }
        }
        ("checkout", _) => match options.before_dashes {
            _ if options.has("--pathspec-from-file") => ("checkout FILES", CHANGES, &[]),
            Some(0) if !operands.is_empty() => ("checkout FILES", UNSTAGED, operands),
            Some(before) if operands.len() > before => ("checkout FILES", CHANGES, &operands[before..]),
            _ if options.has("--patch") && operands.len() < 2 => ("checkout FILES", CHANGES, &[]),
            None if !operands.is_empty() && !options.has("--orphan") && !options.has("--detach") => {
                name = Some(operands[0].into());
                ("checkout FILES", UNSTAGED, operands)
            }
            _ if is_forced => ("checkout --force", TRACKED, &[]),
            _ => return None,
        },
        ("switch", _) if is_forced || options.has("--discard-changes") => ("switch --discard-changes", TRACKED, &[]),
        ("restore", _) if options.has("--worktree") || !options.has("--staged") => {
            ("restore", Takes { staged: options.has("--staged"), ..UNSTAGED }, operands)
        }
        ("clean", _) if !options.has("--interactive") && (is_forced || global.values("-c").any(waives_force)) => {
            ("clean", cleaned(&options, args), if operands.is_empty() { &["."] } else { operands })
        }
        ("rm", _) if is_forced && !options.has("--cached") => ("rm --force", CHANGES, operands),
        ("worktree", ["remove", rest @ ..]) if is_forced => {
            folder = path::join(&folder, rest.first().unwrap_or(&"."));
            ("worktree remove --force", ALL, &[])
        }
        ("submodule", ["deinit", paths @ ..]) if is_forced => ("submodule --force", Takes { own: false, ..ALL }, paths),
        ("submodule", ["update", paths @ ..]) if is_forced => {
            ("submodule --force", Takes { own: false, nested: true, ..TRACKED }, paths)
        }
        ("checkout-index", _) if is_forced && !options.has("--prefix") => {
            ("checkout-index --force", UNSTAGED, operands)
        }
        ("read-tree", _) if options.has("--reset") && options.has("-u") => ("read-tree --reset -u", TRACKED, &[]),
        _ => return None,
    };
    let is_moved = global.has("--git-dir")
        || global.has("--work-tree")
        || ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].iter().any(|name| command.variable(name).is_some());
    Some(Discard {
        form,
        takes: Takes { nested: takes.nested || options.has("--recurse-submodules"), ..takes },
        folder: (!is_moved).then_some(folder),
        pathspecs: pathspecs.iter().map(|it| (*it).into()).collect(),
        name,
        picks_side: options.has("--ours"),
        has_source: options.has("--source") || (form == "checkout FILES" && takes.staged),
        is_forced,
        spared: options.values("--exclude").map(String::from).collect(),
    })
}

fn cleaned(options: &Options, args: &[String]) -> Takes {
    let forces = |arg: &String| match arg.strip_prefix('-') {
        Some("-force") => 1,
        Some(letters) if !letters.starts_with('-') => letters.matches('f').count(),
        _ => 0,
    };
    Takes {
        untracked: !options.has("-X"),
        ignored: options.has("-x") || options.has("-X"),
        folders: options.has("-d") || !options.operands.is_empty(),
        nested: args.iter().map(forces).sum::<usize>() > 1,
        ..NONE
    }
}

fn waives_force(setting: &str) -> bool {
    let setting = setting.to_ascii_lowercase();
    matches!(setting.strip_prefix("clean.requireforce="), Some("false" | "no" | "off" | "0" | ""))
}

impl Discard {
    /// What it discards if [`name`](Self::name) is a commit. As it is, it stands for a name that is a path.
    pub fn if_commit(&self) -> Option<Self> {
        let (name, nested) = (None, self.takes.nested);
        match self.pathspecs.get(1..).unwrap_or_default() {
            [] => self.is_forced.then(|| {
                let (form, takes) = ("checkout --force", Takes { nested, ..TRACKED });
                Self { form, takes, pathspecs: Vec::new(), name, ..self.clone() }
            }),
            paths => {
                let takes = Takes { nested, ..CHANGES };
                Some(Self { takes, pathspecs: paths.into(), name, has_source: true, ..self.clone() })
            }
        }
    }

    /// Whether its pathspecs may name a file. All three paths are absolute: the folder that git works in, the root of
    /// its worktree, and the file. If that is a folder, naming something inside it counts.
    pub fn names(&self, folder: &str, root: &str, file: &str) -> bool {
        let (mut is_named, mut has_positive) = (false, false);
        for pathspec in &self.pathspecs {
            let (magic, pattern) = split_magic(pathspec);
            let from = if magic.contains('/') || magic.contains("top") { root } else { folder };
            let pattern = path::normalize(&path::join(from, pattern));
            let is_known = !pattern.contains(|c| word::is_mark(c) && !word::is_glob(c));
            // The shell's `*` stays within a name, and git's own does not.
            let matches = path::may_hold(&pattern, file)
                || (word::is_known(&pattern) && word::matches_hidden(&word::glob(&pattern), file));
            if magic.contains(['!', '^']) || magic.contains("exclude") {
                if is_known && matches {
                    return false;
                }
                continue;
            }
            has_positive = true;
            is_named |= matches
                || path::below(&pattern, file).is_some()
                || magic.contains("icase")
                || (!is_known && may_be_found(&pattern, file));
        }
        let inside = path::below(file, root).unwrap_or(file);
        let spares = |pattern: &String| {
            let pattern = word::glob(pattern.trim_matches('/'));
            path::below(inside, &pattern).is_some() || path::parts(inside).any(|it| word::matches_hidden(&pattern, it))
        };
        (is_named || !has_positive) && !self.spared.iter().any(spares)
    }
}

/// `:!x`, `:/x` and `:(top,exclude)x`.
fn split_magic(pathspec: &str) -> (&str, &str) {
    let Some(rest) = pathspec.strip_prefix(':') else { return ("", pathspec) };
    let long = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    long.unwrap_or_else(|| rest.split_at(rest.len() - rest.trim_start_matches(['/', '!', '^']).len()))
}

/// What is not known may be any path below the known part, but `find` looks for a name.
fn may_be_found(pattern: &str, file: &str) -> bool {
    let (known, rest) = path::split_known(pattern);
    let name =
        rest.strip_prefix(DEEP).map(path::name).filter(|it| it.chars().all(|c| !word::is_mark(c) || word::is_glob(c)));
    path::below(file, known)
        .is_some_and(|inside| name.is_none_or(|it| path::parts(inside).any(|part| word::matches_hidden(it, part))))
}
