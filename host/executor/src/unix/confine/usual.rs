//! What every confined process may read: the system, the toolchains and their settings.
//!
//! Only this process's variables count here. Those of the command may be a stranger's choice.

use std::path::{Path, PathBuf};

use crate::Command;

pub(super) const SYSTEM: [&str; 13] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc",
    "/opt",
    "/nix",
    "/gnu",
    "/snap",
    "/proc",
    "/sys",
    "/home/linuxbrew",
];
/// These may be written too.
pub(super) const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

/// What the system keeps from every user but root.
const ROOTS_SECRETS: &str = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/krb5.keytab /etc/ssh \
    /etc/ssl/private /etc/pki/tls/private /etc/letsencrypt /etc/wireguard /etc/NetworkManager /etc/kubernetes \
    /etc/rancher /etc/credstore /etc/apt/auth.conf /etc/apt/auth.conf.d";

/// Toolchains and tools' settings, by the folder that they are in: a variable that moves it, its usual place in the
/// home folder, and what is given of it. An empty list gives all of it.
const TOOLS: [(&str, &str, &str); 14] = [
    (
        "",
        "",
        ".local/pipx .rbenv .bun/bin .bun/install .deno/bin .sdkman/candidates .fnm .m2/repository .gitignore_global",
    ),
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
    ("XDG_CONFIG_HOME", ".config", "git/ignore git/attributes ruff rustfmt black mise/config.toml go/env"),
    ("XDG_CACHE_HOME", ".cache", "pypoetry/virtualenvs node/corepack"),
];

/// What goes with a folder of programs. Not `share`, which in `~/.local` holds keyrings.
const BESIDE_BIN: [&str; 5] = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];

/// Settings that tools look for in every folder above a project. Most fail on one that they see and cannot read.
const SETTINGS_ABOVE: &str = ".editorconfig .gitignore .ignore .tool-versions mise.toml .mise.toml .clang-format \
    .rustfmt.toml rustfmt.toml rust-toolchain.toml Cargo.toml go.work .python-version pyproject.toml ruff.toml \
    .ruff.toml setup.cfg tox.ini pytest.ini package.json .nvmrc .node-version .prettierrc .prettierrc.json \
    .prettierrc.yaml .prettierrc.yml";

pub(super) fn system_secrets<'a>() -> impl Iterator<Item = &'a Path> {
    nix::unistd::geteuid().is_root().then_some(ROOTS_SECRETS).into_iter().flat_map(str::split_whitespace).map(Path::new)
}

/// The paths may be missing, or be links. Nothing is derived from a folder that `is_given`.
pub(super) fn tools(
    home: Option<&Path>,
    command: &Command,
    network: bool,
    is_given: &dyn Fn(&Path) -> bool,
) -> Vec<PathBuf> {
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
    if !command.program.as_encoded_bytes().contains(&b'/')
        && let Some(program) = folders.iter().map(|folder| folder.join(&command.program)).find(|it| it.is_file())
        && let Ok(program) = program.canonicalize()
    {
        folders.extend(program.parent().filter(|it| it.ends_with("bin")).map(Into::into));
        all.push(program);
    }
    folders.sort();
    folders.dedup();
    for folder in folders {
        let prefix = folder.parent().filter(|_| folder.ends_with("bin"));
        all.extend(
            prefix.iter().flat_map(|prefix| BESIDE_BIN.map(|name| prefix.join(name))).filter(|it| !is_given(it)),
        );
        all.push(folder);
    }
    let cwd = command.cwd.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
    let above = cwd.ancestors().filter(|folder| !is_given(folder) && Some(*folder) != home);
    for folder in above.chain(home) {
        let settings = SETTINGS_ABOVE.split_whitespace().map(|name| folder.join(name));
        // Only in the home folder is a link sure to be the user's own.
        all.extend(settings.filter(|it| it.symlink_metadata().is_ok_and(|it| it.is_file() || Some(folder) == home)));
    }
    all.retain(|path| !is_given(path));
    // It is often a link into `/run`.
    all.extend(network.then(|| "/etc/resolv.conf".into()));
    all
}
