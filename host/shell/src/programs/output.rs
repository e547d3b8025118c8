//! What common programs print, so that a substitution or pipe has a value.

use crate::expand::unescape;
use crate::scope::Scope;
use crate::walker::Walker;
use crate::word::{self, DEEP, DOWNLOAD, NAME, STAR, TYPED, UNKNOWN};
use crate::{Options, Result, path};

/// With only these, `git ls-files` lists all that is tracked, or all that is not.
const ALL_FILES: &str = ". -- -z -c -o --cached --others --exclude-standard --directory";

impl Walker<'_> {
    pub(super) fn write(&mut self, text: &str) -> Result<()> {
        self.spend(text.len())?;
        if let Some(stdout) = &mut self.stdout {
            stdout.push_str(text);
        }
        Ok(())
    }

    pub(super) fn print(&mut self, program: &str, args: &[String], scope: &Scope) -> Result<()> {
        const SILENT: &str = "cd pushd popd find true false : test [ [[ set read mkdir sleep exit return trap";
        if self.stdout.is_none() || word::is_in(program, SILENT) {
            return Ok(());
        }
        self.spend(self.stdin.as_deref().map_or(0, str::len))?;
        let text = match program {
            "echo" => echo(args),
            "printf" => self.printf(args)?,
            "cat" => self.cat(args, scope)?,
            _ if self.stdin.is_none() && filters_input(program, args) => format!("{TYPED}\n"),
            _ => self.line(program, args, scope).unwrap_or_else(|| self.unknown_from(self.stdin.as_deref())) + "\n",
        };
        self.write(&text)
    }

    /// A download stays one, whatever it is piped through, and so does typed text.
    fn unknown_from(&self, input: Option<&str>) -> String {
        let is_there = |&mark: &char| input.is_some_and(|text| text.contains(mark));
        [DOWNLOAD, TYPED].into_iter().find(is_there).unwrap_or(UNKNOWN).into()
    }

    fn cat(&mut self, args: &[String], scope: &Scope) -> Result<String> {
        let files = Options::parse(args, "").operands;
        let mut text = String::new();
        for file in if files.is_empty() { &["-"] } else { &files[..] } {
            let content = self.file(file, scope).unwrap_or_else(|| format!("{UNKNOWN}\n").into());
            self.spend(content.len())?;
            text.push_str(&content);
        }
        Ok(text)
    }

    fn printf(&mut self, args: &[String]) -> Result<String> {
        let Some((format, values)) = Options::leading(args, "-v=").1.split_first() else { return Ok(String::new()) };
        let (format, mut values, mut text) = (unescape(format), values.iter(), String::new());
        loop {
            self.spend(format.len())?;
            let (mut rest, unused) = (format.as_str(), values.len());
            while let Some((before, after)) = rest.split_once('%') {
                text.push_str(before);
                let Some(end) = after.find(|c: char| c.is_ascii_alphabetic() || c == '%') else { break };
                text.push_str(if &after[end..=end] == "%" { "%" } else { values.next().map_or("", String::as_str) });
                rest = &after[end + 1..];
            }
            text.push_str(rest);
            if values.len() == 0 || values.len() == unused {
                return Ok(text);
            }
        }
    }

    fn line(&self, program: &str, args: &[String], scope: &Scope) -> Option<String> {
        let operand = || Options::parse(args, "").operands.first().copied();
        let has = |word: &str| args.iter().any(|arg| arg == word);
        Some(match program {
            "curl" | "wget" | "fetch" | "http" | "https" | "xh" | "aria2c" | "nc" | "ncat" => DOWNLOAD.into(),
            "pwd" => scope.get("PWD"),
            "whoami" => scope.get("USER"),
            "mktemp" => mktemp(args, scope),
            "date" | "uuidgen" | "hostname" | "uname" | "nproc" | "seq" | "id" => NAME.into(),
            "which" => operand()?.into(),
            "command" if has("-v") => operand()?.into(),
            "basename" => match Options::parse(args, "").operands[..] {
                [file, suffix] => path::name(file).strip_suffix(suffix).unwrap_or(path::name(file)).into(),
                _ => path::name(operand()?).into(),
            },
            "dirname" => match operand()?.trim_end_matches('/').rsplit_once('/') {
                Some(("", _)) => "/".into(),
                Some((folder, _)) if folder.ends_with(DEEP) => format!("{folder}/{NAME}"),
                Some((folder, _)) => folder.into(),
                None => operand().filter(|file| !file.contains(word::is_unknown)).map(|_| ".")?.into(),
            },
            "realpath" | "readlink" => path::join(&scope.cwd, operand()?),
            "git" if has("--show-toplevel") && !has("-C") => {
                path::below(&scope.cwd, self.start.workspace).map(|_| self.start.workspace)?.into()
            }
            "git"
                if args.split_first().is_some_and(|(verb, rest)| {
                    verb == "ls-files" && rest.iter().all(|arg| crate::word::is_in(arg, ALL_FILES))
                }) =>
            {
                format!("./{DEEP}/{STAR}")
            }
            "git" if has("ls-files") || has("--name-only") => format!("./{NAME}"),
            "git" if has("rev-parse") && (has("HEAD") || has("--short")) => NAME.into(),
            "ls" => match Options::parse(args, "-d") {
                options if options.operands.is_empty() => STAR.into(),
                options if options.has("-d") || options.operands.iter().all(|file| file.contains(STAR)) => {
                    options.operands.join("\n")
                }
                _ => return None,
            },
            "tee" | "sort" | "uniq" | "tac" => self.stdin.as_deref()?.into(),
            "tr" if args.last().is_some_and(|to| to == "\\0") => self.stdin.as_deref()?.into(),
            "grep" | "egrep" if Options::parse(args, "-v").has("-v") => self.stdin.as_deref()?.into(),
            // These pick some of the lines, so a list of all files becomes a list of some.
            "grep" | "egrep" | "head" | "tail" => {
                self.stdin.as_deref()?.replace(&format!("{STAR}\n"), &format!("{NAME}\n"))
            }
            _ => return None,
        })
    }
}

/// Whether the program prints what it makes of its input, and names no file to read instead.
fn filters_input(program: &str, args: &[String]) -> bool {
    let (spec, scripts) = match program {
        "tee" | "tr" => return true,
        "dd" => return !args.iter().any(|arg| arg.starts_with("if=")),
        "head" | "tail" => ("-n= -c=", 0),
        "cut" => ("-b= -c= -d= -f=", 0),
        "sort" | "uniq" | "rev" | "tac" | "base64" | "envsubst" => ("", 0),
        "grep" | "egrep" | "sed" => ("-f|-e=", 1),
        "awk" | "gawk" if !args.iter().any(|arg| arg.contains("BEGIN")) => ("-f|-e= -F= -v=", 1),
        _ => return false,
    };
    let options = Options::parse(args, spec);
    let searches_folder = program.ends_with("grep") && Options::parse(args, "-R|--recursive|-r").has("-r");
    let files = options.operands.get(if options.has("-e") { 0 } else { scripts }..).unwrap_or_default();
    !searches_folder && files.iter().all(|file| *file == "-")
}

fn echo(args: &[String]) -> String {
    let is_option =
        |arg: &&String| arg.len() > 1 && arg.starts_with('-') && arg[1..].bytes().all(|byte| b"neE".contains(&byte));
    let (options, words) = args.split_at(args.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let text = if has('e') { unescape(&words.join(" ")) } else { words.join(" ") };
    if has('n') { text } else { text + "\n" }
}

pub(super) fn mktemp(args: &[String], scope: &Scope) -> String {
    let options = Options::parse(args, "-p= --tmpdir -t --suffix=");
    let template = options.operands.first().map_or("tmp.", |template| template.trim_end_matches('X'));
    match options.value("-p").or(options.value("--tmpdir")) {
        Some(folder) if !folder.is_empty() => format!("{folder}/{template}{NAME}"),
        None if !options.operands.is_empty() && !options.has("-t") => format!("{template}{NAME}"),
        _ => format!("{}/{template}{NAME}", scope.get("TMPDIR")),
    }
}
