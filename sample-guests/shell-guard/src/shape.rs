//! Whether a name is a path or a branch, by its shape alone. It is for when the repository cannot be asked.

use guard_host::Host;
use hookwell_shell::path;
use hookwell_shell::word::{self, is_in};

const BRANCH_FOLDERS: &str = "feature feat fix bug bugfix hotfix release releases chore refactor perf revert wip \
                              experiment spike task story issue topic support backport pr pull user users origin \
                              upstream refs remotes heads tags dependabot renovate";
const SOURCE_FOLDERS: &str = "src lib libs app apps pkg packages crates cmd internal include components pages public \
                              assets static scripts tests __tests__ spec vendor migrations templates examples";
/// How a branch under `docs/` starts, and a page seldom does.
const VERBS: &str = "add update fix remove improve rewrite clarify correct edit move rename tweak bump";
const FILE_NAMES: &str = "Makefile Dockerfile Gemfile Rakefile Justfile Procfile Jenkinsfile LICENSE README";
const EXTENSIONS_WITH_DIGITS: &str = "ps1 psm1 m4 mp3 mp4 woff2 j2 json5 sqlite3";
/// Those that are also common extensions, such as `rs` and `sh`, are left out.
const DOMAINS: &str = "com org net edu gov io dev app ai co me us uk de fr eu ca jp cn info biz xyz cloud";
const VERSION_ENDS: &str = "x alpha beta rc pre post final stable lts next latest patch hotfix release snapshot";

pub(crate) fn cannot_be_ref(name: &str) -> bool {
    name.starts_with(['/', ':'])
        || name.ends_with('/')
        || name.ends_with(".lock")
        || name.split('/').any(|part| part.starts_with('.'))
        || name.contains(|c| word::is_glob(c) || matches!(c, '*' | '?' | '[' | ' '))
}

pub(crate) fn looks_like_path(name: &str, host: &dyn Host) -> bool {
    match name.split_once('/') {
        Some((folder, _)) if is_in(folder, BRANCH_FOLDERS) => false,
        Some((folder, _)) if is_in(folder, &host.agent_fact(None, "branch-folders")) => false,
        Some(("docs" | "doc", rest)) if names_a_change(rest) => false,
        Some((folder, rest)) => is_in(folder, SOURCE_FOLDERS) || is_file_name(path::name(rest)),
        None => is_in(name, SOURCE_FOLDERS) || is_file_name(name),
    }
}

fn names_a_change(name: &str) -> bool {
    !name.contains('/') && name.split_once(['-', '_']).is_some_and(|(verb, _)| is_in(verb, VERBS))
}

fn is_file_name(name: &str) -> bool {
    let Some((stem, end)) = name.rsplit_once('.') else { return is_in(name, FILE_NAMES) };
    let is_extension =
        !end.is_empty() && end.bytes().all(|byte| byte.is_ascii_lowercase()) || is_in(end, EXTENSIONS_WITH_DIGITS);
    let is_version = is_in(end, VERSION_ENDS) && stem.trim_end_matches(".x").ends_with(|c: char| c.is_ascii_digit());
    // `main...topic` is a merge base.
    is_in(stem, FILE_NAMES) || (is_extension && !is_version && !is_in(end, DOMAINS) && !name.contains("..."))
}
