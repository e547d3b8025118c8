//! Which of a command's words are files, and what it does to them.
//!
//! A program that is not known here is taken to read each of its operands, except a dotted name such as `myapp.env`.

use crate::word::is_in;
use crate::{Command, GIT_OPTIONS, Options, Redirect, discards, path};

/// What a command does to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// Its content is read.
    Read,
    /// It is changed without its content being touched, as by `chmod` or `mkdir`.
    Alter,
    /// It is written, and what it held may stay.
    Edit,
    /// If it is a file, what it held is gone.
    Overwrite,
    /// It is a folder, and another's content is copied over its own.
    CopyInto,
    /// Another file or folder takes its place.
    Replace,
    /// It is taken away, but not lost.
    Move,
    /// It is deleted, unless it is a folder with something in it.
    Delete,
    /// It is deleted with all that is inside.
    DeleteAll,
}

impl Use {
    /// The contract's word for it: `read`, `write` or `delete`.
    pub fn access(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Move | Self::Delete | Self::DeleteAll => "delete",
            Self::Alter | Self::Edit | Self::Overwrite | Self::CopyInto | Self::Replace => "write",
        }
    }
}

type Visit<'a> = &'a mut dyn FnMut(&str, Use);

/// Programs that take only text, or that look at a file's name and not into it.
const MENTIONS: &str = "echo printf cd ls test [ [[ : true false export find pushd popd stat file du df tree eza \
                        fd basename dirname realpath readlink which type command whereis locate lsof read unset set \
                        local declare alias trap sleep exit return mktemp man tr ssh ssh-add ssh-copy-id sftp \
                        virtualenv";
/// Options whose value is text, or a file that the program uses without showing it.
const OPAQUE_OPTIONS: &str = "--env-file --env-file-if-exists --env --dotenv --exclude --exclude-dir --ignore \
                              --ignore-pattern --message --title --body --description --grep --filter --query --jq \
                              --key --cert --cacert --private-key --key-file --keyfile --ssl-keyfile --identity \
                              --identity-file --kubeconfig --netrc-file --var-file -var-file -state -backend-config \
                              --envfile --env-path --dotenv-path --secret-file --password-file --secret";
/// Programs whose operands are files, even those that look like dotted names.
const READERS: &str = "cat tac nl head tail less more most bat batcat view zcat strings xxd od hexdump base64 base32 \
                       cut sort uniq paste join comm column fold fmt pr rev expand split iconv wc diff sdiff cmp \
                       colordiff delta source . sh bash zsh dash tar bsdtar zip 7z gzip bzip2 xz zstd cpio \
                       openssl gpg age sops keytool certtool puttygen curl wget aws gsutil rclone code open \
                       xdg-open xclip wl-copy envsubst dotenv dotenvx md5sum sha1sum sha256sum shasum";

/// Calls `visit` with each word of a command that names a file, as seen from the command's folder. A source that is
/// copied or moved comes right before the path that it goes to.
pub fn each(command: &Command, visit: Visit) {
    for redirect in command.redirects {
        match redirect {
            Redirect::Read(file) => visit(file, Use::Read),
            Redirect::Write(file) => visit(file, Use::Overwrite),
            Redirect::Append(file) => visit(file, Use::Edit),
            Redirect::Text(_) => {}
        }
    }
    let (program, args) = (command.program(), command.args());
    let has = |spec, name| Options::parse(args, spec).has(name);
    let mut operands = |spec, how| all(&Options::parse(args, spec).operands, how, visit);
    match program {
        "" => {}
        "rimraf" => operands("", Use::DeleteAll),
        "rm" if has("-r|-R|--recursive", "--recursive") => operands("", Use::DeleteAll),
        "rm" | "rmdir" | "unlink" | "shred" => operands("", Use::Delete),
        "trash" | "trash-put" => operands("", Use::Move),
        "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz"
            if !has("-c|-k|-l|-t|--stdout|--to-stdout|--keep|--list|--test|--spares", "--spares") =>
        {
            operands("-S|--suffix= -T|--threads=", Use::Move)
        }
        "tee" | "sponge" if has("-a|--append", "--append") => operands("", Use::Edit),
        "tee" | "sponge" | "truncate" => operands("-r|--reference= -s|--size=", Use::Overwrite),
        "touch" => operands("-r|--reference=", Use::Edit),
        "vi" | "vim" | "nvim" | "nano" | "emacs" | "ed" | "ex" | "patch" | "dos2unix" => operands("", Use::Edit),
        "sqlite3" if !args.iter().any(|arg| arg.ends_with("-readonly")) => operands("", Use::Edit),
        "chmod" | "chown" | "chgrp" | "chattr" | "chflags" | "setfacl" | "mkdir" => operands("", Use::Alter),
        "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => copy(program, args, visit),
        "ditto" => ditto(args, visit),
        "grep" | "egrep" | "fgrep" | "zgrep" | "rg" | "ag" | "ack" => search(program, args, visit),
        "sed" | "awk" | "gawk" | "mawk" | "jq" | "yq" | "perl" => filter(program, args, visit),
        "git" => git(args, visit),
        "dd" => {
            for (key, file) in args.iter().filter_map(|arg| arg.split_once('=')) {
                visit(file, if key == "of" { Use::Overwrite } else { Use::Read });
            }
        }
        "ssh-keygen" => match Options::parse(args, "-f= -l|-y|-F|-R|--looks") {
            options if options.has("--looks") => {}
            options => all(options.value("-f").as_slice(), Use::Edit, visit),
        },
        "dotenv" | "dotenvx" if args.iter().any(|arg| is_in(arg, "-- run")) => {}
        "env-cmd" | "godotenv" | "foreman" | "honcho" | "overmind" | "direnv" | "dotenv-linter" => {}
        "hookwell" if args.iter().any(|arg| arg == "try") => {}
        _ if args.iter().take(2).any(|arg| arg == "venv") || is_in(program, MENTIONS) => {}
        _ => unknown(program, args, visit),
    }
}

fn all(files: &[&str], how: Use, visit: Visit) {
    files.iter().for_each(|file| visit(file, how));
}

fn copy(program: &str, args: &[String], visit: Visit) {
    let spec = match program {
        "rsync" => "-e|--rsh= -f|--filter= --exclude= --include= -n|--dry-run",
        "scp" => "-i= -F= -o= -P= -J=",
        _ => "-t|--target-directory= -T|--no-target-directory -f|--force -n|--no-clobber -m|--mode= -S|--suffix=",
    };
    let mut options = Options::parse(args, spec);
    let lone_link = (program == "ln" && options.operands.len() == 1).then_some(".");
    let Some(target) = options.value("--target-directory").or(lone_link).or_else(|| options.operands.pop()) else {
        return;
    };
    // The target may be a file or a folder, and the line does not tell which.
    let replaces =
        options.has("--no-target-directory") || (program == "ln" && options.has("--force") && !target.ends_with('/'));
    let spares = options.has("--no-clobber");
    let how = match () {
        () if replaces && !matches!(target, "." | "..") => Use::Replace,
        () if spares => Use::Edit,
        () => Use::Overwrite,
    };
    let deletes = program == "rsync" && args.iter().any(|arg| arg.starts_with("--del")) && !options.has("--dry-run");
    visit(target, how);
    for source in options.operands {
        visit(source, if program == "mv" { Use::Move } else { Use::Read });
        let name = path::name(source);
        if matches!(name, "." | "..") || (program == "rsync" && source.ends_with('/')) {
            visit(target, if deletes { Use::DeleteAll } else { Use::CopyInto });
        } else {
            // What a glob matches elsewhere is not known to replace anything here.
            let how = if crate::word::is_known(name) && !spares { Use::Replace } else { Use::Edit };
            visit(&format!("{target}/{name}"), if deletes && how == Use::Replace { Use::DeleteAll } else { how });
        }
    }
}

/// macOS's copy, which merges a folder's content into the target.
fn ditto(args: &[String], visit: Visit) {
    let operands = Options::parse(args, "--arch= --bom= --zlibCompressionLevel=").operands;
    let Some((target, sources)) = operands.split_last() else { return };
    visit(target, Use::Overwrite);
    for source in sources {
        visit(source, Use::Read);
        visit(target, Use::CopyInto);
        visit(&format!("{target}/{}", path::name(source)), Use::Edit);
    }
}

/// A search's own options, and those of any that take a number.
macro_rules! with_counts {
    ($own:literal) => {
        concat!($own, " -A|--after-context= -B|--before-context= -C|--context= -m|--max-count=")
    };
}

fn search(program: &str, args: &[String], visit: Visit) {
    let spec = if program == "rg" {
        with_counts!(
            "-e|--regexp= -f|--file= -g|--glob|--iglob|--include= -t|--type= -T|--type-not= -r|--replace= \
         -j= -M= -d|--max-depth= --color= --sort= --sortr= --files"
        )
    } else {
        with_counts!("-e|--regexp= -f|--file= --include= --exclude= --exclude-dir= --ignore= -d=")
    };
    let options = Options::parse(args, spec);
    if options.has("--files") {
        return;
    }
    let has_pattern = options.has("--regexp") || options.has("--file");
    all(options.operands.get(usize::from(!has_pattern)..).unwrap_or_default(), Use::Read, visit);
    options.values("--file").for_each(|file| visit(file, Use::Read));
    for glob in aims(options.values("--include").filter(|glob| !glob.starts_with('!'))) {
        visit(&glob, Use::Read);
    }
}

/// The globs that a search's filters stand for, with marks. A search of the code that also lists env files, as
/// `*.{ts,js,env}` does, is not aimed at those.
pub fn aims<'a>(filters: impl Iterator<Item = &'a str>) -> Vec<String> {
    const MAX_ALTERNATIVES: usize = 256;
    let (mut open, mut globs): (Vec<String>, _) = (filters.map(String::from).collect(), Vec::new());
    for _ in 0..MAX_ALTERNATIVES {
        let Some(glob) = open.pop() else { break };
        match glob.split_once('}').and_then(|(start, after)| Some((start.rsplit_once('{')?, after))) {
            Some(((before, list), after)) => open.extend(list.split(',').map(|it| [before, it, after].concat())),
            None => globs.push(crate::word::glob(&glob)),
        }
    }
    let is_env = |glob: &String| path::name(glob).contains(".env");
    if !globs.iter().all(is_env) {
        globs.retain(|glob| !is_env(glob));
    }
    globs
}

/// Programs whose first operand is a script, unless an option gave one.
fn filter(program: &str, args: &[String], visit: Visit) {
    let spec = match program {
        "sed" => "-e|-f|--expression|--file|--script= -i|-I|--in-place",
        "perl" => "-e|-E|--script= -M= -I= -i|--in-place",
        "jq" | "yq" => "-f|--from-file|--script= --indent= -i|--inplace|--in-place",
        _ => "-f|--file|--script= -F= -v= -i|--in-place=",
    };
    // `jq --arg NAME VALUE` takes two words, of which neither is a file.
    let mut words = Vec::new();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--arg" | "--argjson" => drop(args.nth(1)),
            "--rawfile" | "--slurpfile" => all(args.nth(1).map(String::as_str).as_slice(), Use::Read, visit),
            "e" | "eval" if program == "yq" => {}
            // BSD's `sed -i ''`.
            "" => {}
            _ => words.push(arg.clone()),
        }
    }
    let options = Options::parse(&words, spec);
    let files = options.operands.get(usize::from(!options.has("--script"))..).unwrap_or_default();
    all(files, if options.has("--in-place") { Use::Edit } else { Use::Read }, visit);
}

fn git(args: &[String], visit: Visit) {
    let (global, rest) = Options::leading(args, GIT_OPTIONS);
    let Some((subcommand, args)) = rest.split_first() else { return };
    let spec = match subcommand.as_str() {
        "grep" => with_counts!("-e= -f= --max-depth="),
        _ => {
            "-m|--message= -F|--file= -S|-G|--grep= -e= -b|-B= -p|--patch --cached|--staged --stat|--name-status|--name-only"
        }
    };
    let options = Options::parse(args, spec);
    let (how, skipped) = match subcommand.as_str() {
        "diff" | "show" if options.has("--name-only") && !options.has("--patch") => return,
        "log" if !options.has("--patch") => return,
        "rm" | "restore" if options.has("--staged") => return,
        "add" | "commit" | "diff" | "show" | "log" | "blame" | "cat-file" | "hash-object" => (Use::Read, 0),
        "grep" => (Use::Read, usize::from(!options.has("-e"))),
        // What these lose depends on the repository: see `discards`.
        "checkout" | "restore" => (Use::Edit, 0),
        "rm" | "mv" | "clean" => (Use::Move, 0),
        _ => return,
    };
    let folder = discards::folder(&global);
    for (index, operand) in options.operands.iter().enumerate().skip(skipped) {
        // `:!x` leaves a path out, and `HEAD:x` names one.
        if operand.starts_with(":!") || operand.starts_with(":^") || operand.starts_with(":(exclude") {
            continue;
        }
        let file = operand.split_once(':').map_or(*operand, |(_, file)| file);
        let is_destination = subcommand == "mv" && index + 1 == options.operands.len();
        // Git never removes the folder that it runs in.
        let how = if how == Use::Move && (is_destination || file == ".") { Use::Edit } else { how };
        visit(&path::join(&folder, file), how);
    }
    all(options.value("--file").as_slice(), Use::Read, visit);
}

fn unknown(program: &str, args: &[String], visit: Visit) {
    let is_interpreter = ["python", "node", "ruby", "php", "bun", "deno"].iter().any(|name| program.starts_with(name));
    let edits = args.iter().any(|arg| matches!(arg.as_str(), "--write" | "--fix" | "--in-place"));
    let mut previous = "";
    for arg in args {
        let (option, value) = match arg.split_once('=') {
            Some((option, value)) if arg.starts_with('-') => (option, value),
            _ => (previous, arg.as_str()),
        };
        previous = if arg.starts_with('-') && !arg.contains('=') { arg } else { "" };
        if is_interpreter && matches!(option, "-c" | "-e" | "-p" | "-r" | "--eval") {
            inline_code(value, visit);
            continue;
        }
        let is_opaque = match option {
            // A setting, as `make` takes them.
            "" => value.contains('=') && !value.contains("=@") && !value.starts_with('/'),
            _ => is_in(option, OPAQUE_OPTIONS) || (program, option) == ("zip", "-x"),
        };
        let loads = is_in(option, "-e -E -f -c") || option.contains("env") || option.contains("config");
        let is_opaque = is_opaque || (loads && path::name(value).contains(".env") && !is_in(program, READERS));
        // A sentence is not a file, but a path may have spaces in its folders.
        let is_prose = value.contains(' ') && (!value.starts_with(['/', '.']) || path::name(value).contains(' '));
        // `.data.tls.key` and `{.env}` pick a field.
        let is_selector =
            value.contains('{') || (value.starts_with('.') && value.ends_with(".key") && !value.contains('/'));
        if value.starts_with('-') || value.contains("://") || is_opaque || is_prose || is_selector {
            continue;
        }
        let writes = edits
            || matches!(option, "-o" | "-O" | "--output" | "--output-document" | "--out" | "-out" | "-keyout")
            || (program == "mkcert" && option.ends_with("-file"));
        // curl's `@file` and `name=@file`, and kubectl's `name=file`.
        let file = value.rsplit('=').next().unwrap_or(value).trim_start_matches('@');
        let takes_file = option.contains("file") || is_in(option, "-f -i -in --in --input");
        if !writes && !takes_file && file == value && is_dotted_name(value) && !is_in(program, READERS) {
            continue;
        }
        // What other programs write is mostly the output of their last run.
        let how = if is_in(program, "curl wget sort") { Use::Overwrite } else { Use::Edit };
        visit(file, if writes { how } else { Use::Read });
    }
}

/// `myapp.env` and `context.Key` may as well be a module, a field or a symbol.
fn is_dotted_name(word: &str) -> bool {
    let is_bare = !word.starts_with('.') && !word.contains('/') && crate::word::is_known(word);
    is_bare && word.rsplit_once('.').is_some_and(|(_, end)| is_in(&end.to_ascii_lowercase(), "env key"))
}

/// The files that a one-liner opens or deletes by a literal name.
fn inline_code(code: &str, visit: Visit) {
    const FUNCTIONS: [(&str, Use); 4] = [
        ("open Path read readFile readFileSync file_get_contents", Use::Read),
        ("writeFileSync", Use::Overwrite),
        ("os.remove os.unlink unlinkSync", Use::Delete),
        ("rmtree rmSync", Use::DeleteAll),
    ];
    for (at, _) in code.match_indices('(') {
        let (before, after) = (&code[..at], &code[at + 1..]);
        if let Some(quoted) = after.strip_prefix(['\'', '"'])
            && let Some(&(_, how)) = FUNCTIONS.iter().find(|(names, _)| names.split(' ').any(|it| before.ends_with(it)))
            && let Some((file, rest)) = quoted.split_once(['\'', '"'])
        {
            let mode = rest.strip_prefix(',').and_then(|rest| rest.trim_start().strip_prefix(['\'', '"']));
            let how = match (how, mode.and_then(|mode| mode.chars().next())) {
                (Use::Read, Some('w')) => Use::Overwrite,
                (Use::Read, Some('a')) => Use::Edit,
                _ => how,
            };
            visit(file, how);
        }
    }
}
