//! What confining a process costs, for a user with the usual toolchains and settings.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::ExitCode;

use hookwell_agents::confine::Scene;
use hookwell_executor::{Command, Confinement};

use crate::measure::{Row, interleaved};

/// The argument that makes this benchmark print the medians for the user that runs it.
pub(crate) const ALONE: &str = "--confined-alone";
const NOBODY: u32 = 65534;
const FILES: [usize; 2] = [100, 20_000];

pub(crate) fn run() -> Vec<Row> {
    let root = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
    };
    [".cargo/bin/a", ".cargo/registry/a", ".rustup/a", ".pyenv/a", ".nvm/a"]
        .iter()
        .for_each(|it| write(&format!("home/{it}"), ""));
    write("home/.gitconfig", "[user]\nname = A\n[pull]\nrebase = true\n");
    for count in FILES {
        write(&format!("home/{count}/.env"), "");
        let ending = |file: usize| ["rs", "ts", "py", "json"][file % 4];
        (0..count)
            .for_each(|file| write(&format!("home/{count}/{}/{}/{file}.{}", file / 200, file / 10, ending(file)), ""));
    }
    std::fs::set_permissions(root.path(), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let medians = |user: u32| -> Vec<f64> {
        let mut own = std::process::Command::new(std::env::current_exe().unwrap());
        let home = root.path().canonicalize().unwrap().join("home");
        own.arg(ALONE).env_clear().env("HOME", &home).env("PATH", "/usr/local/bin:/usr/bin:/bin").current_dir(home);
        let output = own.uid(user).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect()
    };
    let user = nix::unistd::geteuid();
    let own = medians(if user.is_root() { NOBODY } else { user.as_raw() });
    let row = |work: &str, all: &[f64], index: usize| {
        Row::new(work, format!("{:.2} ms: {:.2} × unconfined ({:.2} ms)", all[index], all[index] / all[0], all[0]))
    };
    let mut rows = vec![
        row("A confined `true`", &own, 1).target("≤ 1.5 ×", own[1] <= own[0] * 1.5),
        row("The same, if it must first look for the toolchains", &own, 2),
        row("The same, after the search for credentials in 100 files", &own, 3),
        row("The same, after that in 20,000 files", &own, 4),
    ];
    rows.extend(user.is_root().then(|| row("A confined `true`, as root", &medians(0), 1)));
    rows
}

pub(crate) fn print_alone() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let [small, large] = FILES.map(|count| std::path::absolute(count.to_string()).unwrap());
    let run = |command: Command| assert_eq!(runtime.block_on(command.run()).exit_code, Some(0));
    let (plain, mut paths) = (Command::new("true").cwd(&small), Confinement::default());
    paths.read.push(small.clone());
    let searched = |root: &Path| {
        let scene = Scene { root: root.into(), workspace: root.into(), ..Scene::default() };
        let reach = runtime.block_on(scene.reach(Default::default())).unwrap();
        run(Command::new("true").cwd(root).confine(reach.paths));
    };
    let [unconfined, confined] =
        interleaved(2_000, [&mut || run(plain.clone()), &mut || run(plain.clone().confine(paths.clone()))]);
    // Each of these has another folder than the one before, so none finds the toolchains known.
    let elsewhere = plain.clone().cwd(small.join("0")).confine(paths.clone());
    let [first, few, many] =
        interleaved(200, [&mut || run(elsewhere.clone()), &mut || searched(&small), &mut || searched(&large)]);
    [unconfined, confined, first, few, many].iter().for_each(|it| println!("{}", it.median().as_secs_f64() * 1e3));
    ExitCode::SUCCESS
}
