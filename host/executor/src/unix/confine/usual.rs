//! What every confined process may read: the system, the toolchains and their settings.
//!
//! Only this process's variables count here. Those of the command may be a stranger's choice.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use hookwell_paths::holds;

use super::paths::resolved;
use crate::{Command, Confinement};

/// How long a search counts for the same command. It makes a hundred system calls, and commands come in bursts.
const FRESH: Duration = Duration::from_secs(1);

const SYSTEM: &str = "/usr /bin /sbin /lib /lib64 /opt /nix /gnu /snap /proc /sys /home/linuxbrew";
/// These may be written too.
pub(super) const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

/// Root could read the keys and passwords in `/etc`, so it gets only what programs need there. A `*` matches any rest.
const IN_ETC: &str = "ld.so.cache passwd group nsswitch.conf localtime os-release debian_version mime.types gitconfig \
    gitattributes profile profile.d zsh ssl/openssl.cnf pki/tls/openssl.cnf \
    crypto-policies fonts perl clang python* java*";
const IN_ETC_FOR_NETWORK: &str = "hosts host.conf gai.conf services protocols ssl/certs ca-certificates pki/ca-trust";

/// Toolchains and tools' settings, by the folder that they are in: a variable that moves it, its usual place in the
/// home folder, and what is given of it. An empty list gives all of it.
const TOOLS: [(&str, &str, &str); 15] = [
    ("", "", ".local/pipx .rbenv .bun/bin .bun/install .deno/bin .sdkman/candidates .fnm .m2/repository .virtualenvs"),
    ("RUSTUP_HOME", ".rustup", ""),
    ("CARGO_HOME", ".cargo", "bin registry git config.toml"),
    ("PYENV_ROOT", ".pyenv", ""),
    ("NVM_DIR", ".nvm", ""),
    ("VOLTA_HOME", ".volta", ""),
    ("ASDF_DATA_DIR", ".asdf", ""),
    ("GOPATH", "go", "bin pkg"),
    ("GOROOT", "sdk", ""),
    ("JAVA_HOME", ".jdks", ""),
    ("PIPX_HOME", ".local/share/pipx", ""),
    ("XDG_DATA_HOME", ".local/share", "mise uv/python uv/tools pnpm fnm virtualenvs gem"),
    ("XDG_STATE_HOME", ".local/state", "mise/trusted-configs"),
    ("XDG_CONFIG_HOME", ".config", "git/ignore git/attributes yarn/global ruff rustfmt black mise/config.toml go/env"),
    ("XDG_CACHE_HOME", ".cache", "pypoetry/virtualenvs node/corepack"),
];

/// What goes with a folder of programs. Not `share`, which in `~/.local` holds keyrings.
const BESIDE_BIN: [&str; 5] = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];

/// What goes with Go's, which has a `go.env` beside it.
const BESIDE_GO: [&str; 4] = ["go.env", "VERSION", "pkg", "src"];
/// So many words of a command are looked for on the `PATH`.
const MAX_WORDS: usize = 32;

/// Settings that tools look for in every folder above a project. Most fail on one that they see and cannot read.
const SETTINGS_ABOVE: &str = ".editorconfig .gitignore .ignore .tool-versions mise.toml .mise.toml .clang-format \
    .rustfmt.toml rustfmt.toml rust-toolchain.toml Cargo.toml go.work .python-version pyproject.toml ruff.toml \
    .ruff.toml setup.cfg tox.ini pytest.ini package.json .nvmrc .node-version .prettierrc .prettierrc.json \
    .prettierrc.yaml .prettierrc.yml";

/// What there is of these on this machine, with links resolved.
pub(super) struct Usual {
    /// It is left out of the system's folders, if it is in one.
    pub home: Option<PathBuf>,
    pub system: Vec<PathBuf>,
    pub tools: Vec<PathBuf>,
    pub git_settings: String,
    found_for: (Arc<Confinement>, Vec<String>, Option<PathBuf>),
    found_at: Instant,
}

impl Usual {
    pub(super) fn of(confinement: &Arc<Confinement>, command: &Command) -> Arc<Self> {
        static LAST: Mutex<Option<Arc<Usual>>> = Mutex::new(None);
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        let wanted = (confinement.clone(), programs(command), command.cwd.clone());
        let known = last().clone().filter(|it| it.found_for == wanted && it.found_at.elapsed() < FRESH);
        known.unwrap_or_else(|| {
            let found = Arc::new(Self::find(wanted, command));
            last().insert(found).clone()
        })
    }

    fn find(found_for: (Arc<Confinement>, Vec<String>, Option<PathBuf>), command: &Command) -> Self {
        let Confinement { read, write, hidden, network } = &*found_for.0;
        let home = std::env::home_dir().and_then(|home| resolved(&home));
        let system = SYSTEM.split(' ').map(PathBuf::from).chain(settings_of_system(*network));
        let system: Vec<_> = system.filter(|it| it.symlink_metadata().is_ok_and(|it| !it.is_symlink())).collect();
        let is_in = |folders: &[PathBuf], path: &Path| folders.iter().any(|it| holds(it, path));
        let is_given = |path: &Path| {
            is_in(read, path) || is_in(write, path) || (is_in(&system, path) && !is_in(home.as_slice(), path))
        };
        let is_too_wide = |path: &Path| home.iter().chain(read).chain(write).any(|it| holds(path, it));
        // A link in the workspace is not followed, since whoever wrote the workspace chose where it leads.
        let wanted = tools(home.as_deref(), command, *network, &is_given);
        let git = home.as_deref().map(super::git::Settings::of_user).unwrap_or_default();
        let mut tools: Vec<_> = wanted.iter().chain(&git.files).filter_map(|path| resolved(path)).collect();
        tools.retain(|path| !(is_too_wide(path) || is_given(path) || is_in(hidden, path)));
        tools.sort();
        tools.dedup_by(|path, before| holds(before, path));
        Self { home, system, tools, git_settings: git.text, found_for, found_at: Instant::now() }
    }
}

fn settings_of_system(network: bool) -> Vec<PathBuf> {
    let etc = Path::new("/etc");
    if !nix::unistd::geteuid().is_root() {
        return vec![etc.into()];
    }
    let names = IN_ETC.split_whitespace().chain(IN_ETC_FOR_NETWORK.split(' ').filter(|_| network));
    let (starts, names): (Vec<_>, Vec<_>) = names.partition(|name| name.ends_with('*'));
    let matches =
        |name: &OsString| starts.iter().any(|it| name.to_string_lossy().starts_with(it.trim_end_matches('*')));
    let listed = etc.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).filter(matches);
    listed.chain(names.into_iter().map(Into::into)).map(|name| etc.join(name)).collect()
}

/// The paths may be missing, or be links. Nothing is derived from a folder that `is_given`.
fn tools(home: Option<&Path>, command: &Command, network: bool, is_given: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for (variable, usual, parts) in TOOLS {
        let moved = std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
        match moved.or_else(|| Some(home?.join(usual))) {
            Some(folder) if parts.is_empty() => all.push(folder),
            Some(folder) if folder.exists() => all.extend(parts.split(' ').map(|part| folder.join(part))),
            _ => {}
        }
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders: Vec<_> = std::env::split_paths(&path).filter(|it| it.is_absolute() && !is_given(it)).collect();
    // A program on the `PATH` is often a link into the place where it was installed.
    let on_path = |name: &String| folders.iter().map(|it| it.join(name)).find(|it| it.is_file())?.canonicalize().ok();
    for program in programs(command).iter().filter_map(on_path).collect::<Vec<_>>() {
        folders.extend(program.parent().filter(|it| it.ends_with("bin")).map(Into::into));
        all.push(program.ancestors().filter(|it| it.ends_with("node_modules")).last().unwrap_or(&program).into());
    }
    let python_of = |folder: &PathBuf| {
        let settings =
            std::fs::read_to_string(folder.with_file_name("pyvenv.cfg")).ok().filter(|_| !is_given(folder))?;
        settings
            .lines()
            .find_map(|line| Some(PathBuf::from(line.strip_prefix("home = ")?)))
            .filter(|it| it.ends_with("bin"))
    };
    folders.extend(folders.iter().filter_map(python_of).collect::<Vec<_>>());
    folders.sort();
    folders.dedup();
    for folder in folders {
        let prefix = folder.parent().filter(|_| folder.ends_with("bin"));
        all.extend(
            prefix.iter().flat_map(|prefix| BESIDE_BIN.map(|name| prefix.join(name))).filter(|it| !is_given(it)),
        );
        all.extend(
            prefix
                .iter()
                .filter(|it| it.join(BESIDE_GO[0]).exists())
                .flat_map(|it| BESIDE_GO.map(|name| it.join(name))),
        );
        all.push(folder);
    }
    let cwd = command.cwd.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
    let above = cwd.ancestors().filter(|folder| !is_given(folder) && Some(*folder) != home);
    for folder in above.chain(home) {
        let settings = SETTINGS_ABOVE.split_whitespace().map(|name| folder.join(name));
        // Only in the home folder is a link sure to be the user's own.
        all.extend(settings.filter(|it| {
            if Some(folder) == home { it.is_file() } else { it.symlink_metadata().is_ok_and(|it| it.is_file()) }
        }));
    }
    all.retain(|path| !is_given(path) && !holds_a_login(path));
    // It is often a link into `/run`.
    all.extend(network.then(|| "/etc/resolv.conf".into()));
    all
}

/// The names that a command may start from the `PATH`: its program, and the words of a shell's line.
fn programs(command: &Command) -> Vec<String> {
    let line = command.args.windows(2).find(|pair| pair[0] == "-c" || pair[0] == "-lc").map(|pair| &pair[1]);
    let text = [&command.program].into_iter().chain(line).map(|it| it.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let words = text.split(|c: char| c.is_whitespace() || ";|&()`".contains(c));
    words
        .filter(|it| it.starts_with(char::is_alphanumeric) && !it.contains('/'))
        .take(MAX_WORDS)
        .map(Into::into)
        .collect()
}

/// The settings of cargo, mise and Go are needed, unless somebody has put a token there.
fn holds_a_login(path: &Path) -> bool {
    let has_one = |line: &str| {
        let key = line.split('=').next().unwrap_or_default().to_lowercase();
        let login = line
            .split("://")
            .skip(1)
            .any(|rest| rest.split('/').next().is_some_and(|it| it.contains(':') && it.contains('@')));
        login
            || (line.contains('=') && ["token", "secret", "password", "api_key"].iter().any(|word| key.contains(word)))
    };
    ["config.toml", "go/env", "mise.toml", ".mise.toml"].iter().any(|name| path.ends_with(name))
        && std::fs::read_to_string(path).is_ok_and(|text| text.lines().any(has_one))
}
