//! The options with which each known command only reads, in its GNU and BSD versions alike.
//!
//! Left out is any option that writes, runs a program, takes a list of files from
//! a file, follows links while it descends, or never ends.

use super::Rule::{self, Files, Form, Options, Refs, Script, Search, Text, Words};
use super::{awk, forms, jq, sed};

/// These change no file, whatever their options.
pub(super) const NEVER_WRITE: &str = ": [ [[ basename cat cd cmp column comm cut date df diff dirname du echo egrep \
    exit export false fgrep grep head id jq ls md5sum nl od popd printf ps pushd pwd read readlink realpath seq set \
    sha256sum sleep stat tac tail test tr true type uname wc which whoami";

/// Wrappers that do nothing but run a command.
pub(super) const ONLY_RUN: &str = "bash command env sh timeout xargs zsh";

const GREP: &str = "-acEFGhHiIlLnoPqrsvwx0123456789 -ABCem= --after-context --before-context --color --context --count \
    --exclude --exclude-dir --extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case \
    --include --invert-match --line-number --max-count --no-filename --only-matching --quiet --recursive --regexp \
    --with-filename --word-regexp --binary-files --line-regexp --no-messages --null --perl-regexp --text";

const RIPGREP: &str = "-0acFhHiIlnNoPqsSuUvwx -ABCdegmMtT= --after-context --before-context --case-sensitive --color \
    --column --context --count --count-matches --files --files-with-matches --files-without-match --fixed-strings \
    --glob --heading --hidden --iglob --ignore-case --invert-match --json --line-number --max-columns --max-count \
    --max-depth --multiline --no-filename --no-heading --no-ignore --no-messages --only-matching --pcre2 --quiet \
    --regexp --smart-case --sort --stats --type --type-not --vimgrep --with-filename --word-regexp --multiline-dotall \
    --no-ignore-vcs --no-line-number --null --text --trim";

const FIND: &str = "-a -and -depth -empty -executable -false -iname -ipath -iregex -ls -maxdepth -mindepth -mmin \
    -mtime -name -newer -not -o -or -path -perm -print -print0 -printf -prune -quit -regex -size -true -type -user \
    -xdev -iwholename -links -newermt -readable -regextype -wholename";

const DIFF: &str = "-abBciNpqrsuwy -CUWx= --brief --color --exclude --ignore-all-space --recursive --side-by-side \
    --suppress-common-lines --unified";

/// Bash evaluates the operand of `-v`, and in `[[` those of `-eq` and its like.
const TEST: &str = "-a -d -e -f -h -L -n -nt -o -ot -r -s -w -x -z";

const GIT_DIFF: &str = "-bpRsuwWz -CGMSU= --cached --check --color --compact-summary --diff-filter --exit-code \
    --find-renames --function-context --ignore-all-space --ignore-space-change --merge-base --name-only --name-status \
    --no-color --no-ext-diff --no-patch --no-renames --no-textconv --numstat --patch --quiet --raw --shortstat \
    --staged --stat --summary --unified --word-diff --dirstat --ignore-blank-lines --minimal --no-prefix --relative";

const GIT_LOG: &str = "-EFgi0123456789 -Ln= --abbrev-commit --after --all --author --before --branches --count --date \
    --date-order --decorate --first-parent --follow --format --graph --grep --left-right --max-count --merges \
    --no-decorate --no-merges --oneline --pretty --remotes --reverse --since --skip --tags --topo-order --until \
    --all-match --ancestry-path --cherry-pick --committer --full-history --invert-grep --no-walk --not --parents \
    --regexp-ignore-case --simplify-by-decoration --source";

const GIT_GREP: &str = "-cEFhHiIlLnoPqvwW -ABCe= --cached --count --files-with-matches --fixed-strings --ignore-case \
    --line-number --name-only --untracked";

const GIT_REV_PARSE: &str = "-q --abbrev-ref --git-dir --is-inside-work-tree --quiet --short --show-prefix \
    --show-toplevel --symbolic-full-name --verify --absolute-git-dir --git-common-dir --show-cdup";

const GIT_BRANCH: &str = "-alrv --all --contains --format --list --merged --no-color --no-merged --points-at --remotes \
    --show-current --sort --verbose";

/// The rule for a program, or for git and its subcommand.
pub fn rule(command: &str) -> Option<Rule> {
    Some(match command {
        "basename" | "dirname" | "echo" | "false" | "pwd" | "tr" | "true" => Text,
        "awk" => Script(awk::files),
        "cat" => Files(&["-AbeEnstTv --number"]),
        "cmp" => Files(&["-ls"]),
        "column" => Files(&["-t -s="]),
        "comm" => Files(&["-123"]),
        "command -v" | "type" | "which" => Files(&["-a"]),
        "cut" => Files(&["-s -bcdf= --characters --delimiter --fields"]),
        "date" => Form(forms::date),
        "df" => Files(&["-hHik"]),
        "diff" => Files(&[DIFF]),
        "du" => Files(&["-achkms -d= --max-depth"]),
        "egrep" | "grep" => Search(GREP),
        "file" => Files(&["-bi --brief --mime --mime-type"]),
        "find" => Words(FIND),
        "head" | "tail" => Files(&["-qv0123456789 -cn= --bytes --lines"]),
        "id" | "nproc" | "whoami" => Options("-gnu"),
        "jq" => Script(jq::files),
        "ls" => {
            Files(&["-1aAcCdFgGhiklmnopRrsStTuUvxX --all --color --full-time --group-directories-first --time-style"])
        }
        "md5sum" | "sha256sum" | "tac" => Files(&[]),
        "nl" => Files(&["-bnsvw="]),
        "od" => Files(&["-bcvx -AjNt="]),
        "paste" => Files(&["-s -d="]),
        "printf" => Form(forms::printf),
        "ps" => Form(forms::ps),
        "readlink" | "realpath" => Files(&["-ef"]),
        "rg" => Search(RIPGREP),
        "sed" => Script(sed::files),
        "sort" => Files(&["-bdfghnrsuV -kt= --key --numeric-sort --reverse --unique"]),
        "stat" => Files(&["-cf= --format --printf"]),
        "test" => Words(TEST),
        // It goes on with a cluster after a letter that takes a value, so those count as flags.
        "tree" => Files(&["-adfFhiILPs --dirsfirst --gitignore --noreport --prune"]),
        "uname" => Options("-amnrsv"),
        "uniq" => Options("-cdiu --count"),
        "wc" => Files(&["-clmwL --bytes --chars --lines --words"]),

        "git blame" => Files(&["-elsw -L= --date --line-porcelain --porcelain"]),
        "git branch" => Refs(GIT_BRANCH),
        "git cat-file" => Files(&["-epst"]),
        "git check-ignore" => Files(&["-nqv --no-index --verbose"]),
        "git cherry" => Files(&["-v"]),
        "git count-objects" => Options("-Hv"),
        "git describe" => Files(&["--abbrev --all --always --long --tags"]),
        "git diff" => Files(&[GIT_DIFF]),
        "git diff-tree" => Files(&[GIT_DIFF, "-r --no-commit-id --root"]),
        "git for-each-ref" => Files(&["--contains --count --format --merged --no-merged --points-at --sort"]),
        "git grep" => Files(&[GIT_GREP]),
        "git log" | "git reflog show" | "git rev-list" | "git show" | "git stash list" => Files(&[GIT_DIFF, GIT_LOG]),
        "git ls-files" => Files(&[
            "-cdmostz --cached --deleted --exclude-standard --error-unmatch --ignored --modified --others --stage",
        ]),
        "git ls-tree" => Files(&["-dlrtz --abbrev --full-name --full-tree --long --name-only"]),
        "git merge-base" => Files(&["--all --is-ancestor"]),
        "git reflog" => Options("-0123456789 -n= --all --date --format --oneline"),
        "git remote" => Options("-v --verbose"),
        "git rev-parse" => Files(&[GIT_REV_PARSE]),
        "git shortlog" => Files(&[GIT_LOG, "-es --email --numbered --summary"]),
        "git show-ref" => Files(&["-dqs --hash --head --heads --quiet --tags --verify"]),
        "git stash show" => Files(&[GIT_DIFF]),
        "git status" => Files(&["-bsvz -u= --branch --ignored --porcelain --short --untracked-files"]),
        "git tag" => Refs("-l -n= --contains --format --list --merged --no-merged --points-at --sort"),
        "git worktree list" => Options("-v --porcelain --verbose"),
        _ => return None,
    })
}
