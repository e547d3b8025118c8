//! The options with which each known command only reads, in its GNU and BSD versions alike.
//!
//! Left out is any option that writes, runs a program, takes a list of files from
//! a file, follows links while it descends, or never ends.

use super::Rule::{self, Files, Find, Options, Refs, Sed, Text};

/// These change no file, whatever their options.
pub(super) const NEVER_WRITE: &str = ": [ [[ basename cat cd cmp column comm cut date df diff dirname du echo egrep \
    exit export false fgrep grep head id jq ls md5sum nl od popd printf ps pushd pwd read readlink realpath seq set \
    sha256sum sleep stat tac tail test tr true type uname wc which whoami";

/// Wrappers that do nothing but run a command.
pub(super) const ONLY_RUN: &str = "bash command env sh timeout xargs zsh";

const GREP: &str = "-acEFGhHiIlLnoPqrsvwx0123456789 -ABCem= --after-context --before-context --color --context --count \
    --exclude --exclude-dir --extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case \
    --include --invert-match --line-number --max-count --no-filename --only-matching --quiet --recursive --regexp \
    --with-filename --word-regexp";

const RIPGREP: &str = "-acFHiIlnNoPqsSuUvwx -ABCdegmMtT= --after-context --before-context --case-sensitive --color \
    --column --context --count --count-matches --files --files-with-matches --files-without-match --fixed-strings \
    --glob --heading --hidden --iglob --ignore-case --invert-match --json --line-number --max-columns --max-count \
    --max-depth --multiline --no-filename --no-heading --no-ignore --no-messages --only-matching --pcre2 --quiet \
    --regexp --smart-case --sort --stats --type --type-not --vimgrep --with-filename --word-regexp";

const FIND: &str = "-a -and -depth -empty -executable -false -iname -ipath -iregex -ls -maxdepth -mindepth -mmin \
    -mtime -name -newer -not -o -or -path -perm -print -print0 -printf -prune -quit -regex -size -true -type -user \
    -xdev";

const GIT_DIFF: &str = "-bpRsuwWz -CGMSU= --cached --check --color --compact-summary --diff-filter --exit-code \
    --find-renames --function-context --ignore-all-space --ignore-space-change --merge-base --name-only --name-status \
    --no-color --no-ext-diff --no-patch --no-renames --no-textconv --numstat --patch --quiet --raw --shortstat \
    --staged --stat --summary --unified --word-diff";

const GIT_LOG: &str = "-i0123456789 -n= --abbrev-commit --after --all --author --before --branches --count --date \
    --date-order --decorate --first-parent --follow --format --graph --grep --left-right --max-count --merges \
    --no-decorate --no-merges --oneline --pretty --remotes --reverse --since --skip --tags --topo-order --until";

const GIT_GREP: &str = "-cEFhHiIlLnoPqvwW -ABCe= --cached --count --files-with-matches --fixed-strings --ignore-case \
    --line-number --name-only --untracked";

const GIT_REV_PARSE: &str = "-q --abbrev-ref --git-dir --is-inside-work-tree --quiet --short --show-prefix \
    --show-toplevel --symbolic-full-name --verify";

/// The rule for a program, or for git and its subcommand.
pub fn rule(command: &str) -> Option<Rule> {
    Some(match command {
        "basename" | "dirname" | "echo" | "pwd" | "tr" | "true" => Text,
        "cat" => Files(&["-AbeEnstTv --number"]),
        "cut" => Files(&["-s -bcdf= --characters --delimiter --fields"]),
        "du" => Files(&["-achkms -d= --max-depth"]),
        "file" => Files(&["-bi --brief --mime --mime-type"]),
        "find" => Find(FIND),
        "grep" => Files(&[GREP]),
        "head" | "tail" => Files(&["-qv0123456789 -cn= --bytes --lines"]),
        "ls" => Files(&["-1aAdFghilnpRrsSt --all --color --group-directories-first"]),
        "nl" => Files(&["-bnsvw="]),
        "rg" => Files(&[RIPGREP]),
        "sed" => Sed,
        "sort" => Files(&["-bdfghnrsuV -kt= --key --numeric-sort --reverse --unique"]),
        "stat" => Files(&["-c= --format"]),
        // It goes on with a cluster after a letter that takes a value, so those count as flags.
        "tree" => Files(&["-adfFhiILPs --dirsfirst --gitignore --noreport --prune"]),
        "uniq" => Options("-cdiu --count"),
        "wc" => Files(&["-clmwL --bytes --chars --lines --words"]),

        "git blame" => Files(&["-elsw -L= --date --line-porcelain --porcelain"]),
        "git branch" => {
            Refs("-alrv --all --format --list --merged --no-color --no-merged --remotes --show-current --sort")
        }
        "git describe" => Files(&["--abbrev --all --always --long --tags"]),
        "git diff" => Files(&[GIT_DIFF]),
        "git grep" => Files(&[GIT_GREP]),
        "git log" | "git rev-list" | "git show" | "git stash list" => Files(&[GIT_DIFF, GIT_LOG]),
        "git ls-files" => Files(&["-cdmostz --cached --deleted --exclude-standard --modified --others --stage"]),
        "git merge-base" => Files(&["--all --is-ancestor"]),
        "git remote" => Options("-v --verbose"),
        "git rev-parse" => Files(&[GIT_REV_PARSE]),
        "git status" => Files(&["-bsvz -u= --branch --ignored --porcelain --short --untracked-files"]),
        "git tag" => Refs("-l -n= --format --list --sort"),
        _ => return None,
    })
}
