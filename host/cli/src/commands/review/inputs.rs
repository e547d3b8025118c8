//! Turns the command line into a request. All that can be wrong with it is found before a model is paid.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use hookwell_host::files::{self, Care};
use hookwell_runners::{Fault, Input, Kind, Reason, Request, Schema};
use hookwell_runtime::ReviewConfig;

use super::Args;

pub(super) fn request(
    args: &Args,
    config: &ReviewConfig,
    kind: Kind,
    fallback: Option<Kind>,
) -> Result<Request, Fault> {
    let uses = |wanted| kind == wanted || fallback == Some(wanted);
    if uses(Kind::HostSubagent) != args.result.is_some() {
        return Err(Reason::InvalidInput.because("the runner host-subagent and --result FILE go together"));
    }
    if args.result.as_ref().zip(args.prompt.as_ref()).is_some_and(|(result, prompt)| is_same(result, prompt)) {
        return Err(Reason::InvalidInput.because("--result names the prompt's file, and not the subagent's answer"));
    }
    if args.max_turns.is_some() && ![kind].iter().chain(&fallback).any(|kind| kind.limits_turns()) {
        eprintln!("warning: {kind} has no turn limit, so only --timeout bounds it");
    }
    let here = std::env::current_dir().map_err(|error| unreadable(".".as_ref(), error))?;
    let mut request = match &args.prompt {
        Some(path) => config.request(Input::Prompt(read(path, Reason::PromptTooLarge)?), here),
        None => config.request(Input::Changes, hookwell_runtime::project::repository(&here).unwrap_or(&here)),
    };
    if let Some(path) = &args.schema {
        let named = |fault: Fault| fault.reason.because(format!("{}: {fault}", path.display()));
        request.schema = Some(Schema::parse(&read(path, Reason::InvalidSchema)?).map_err(named)?);
    }
    request.model = args.model.clone();
    request.native_model = args.native_model.clone();
    request.max_turns = args.max_turns;
    request.result = args.result.clone();
    request.timeout = args.timeout.unwrap_or(request.timeout);
    Ok(request)
}

pub(super) fn check_out(args: &Args) -> Result<(), Fault> {
    let Some(out) = &args.out else { return Ok(()) };
    for (flag, input) in [("--prompt", &args.prompt), ("--schema", &args.schema), ("--result", &args.result)] {
        let input = input.as_deref().map(|input| if is_stdin(input) { "/dev/stdin".as_ref() } else { input });
        if input.is_some_and(|input| is_same(input, out)) {
            let detail = format!("--out would overwrite {}, which is the file of {flag}; name another", out.display());
            return Err(Reason::OutputIsInput.because(detail));
        }
    }
    // The record replaces what is there.
    if out.metadata().is_ok_and(|file| !file.is_file()) {
        let detail = format!("{} is not a regular file; --json prints the record", out.display());
        return Err(Reason::InvalidInput.because(detail));
    }
    files::stage(out, b"", Care::Hasty).map(drop).map_err(|error| Reason::InvalidInput.because(format!("{error:#}")))
}

/// By any spelling or link.
fn is_same(one: &Path, other: &Path) -> bool {
    #[cfg(unix)]
    let identity = |path: &Path| {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|file| (file.dev(), file.ino()))
    };
    #[cfg(not(unix))]
    let identity = |path: &Path| path.canonicalize().ok();
    let spelling = |path| std::path::absolute(path).ok();
    spelling(one) == spelling(other) || identity(one).is_some_and(|one| Some(one) == identity(other))
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn read(path: &Path, too_large: Reason) -> Result<String, Fault> {
    let source: Box<dyn Read> = match is_stdin(path) {
        true => Box::new(std::io::stdin()),
        false => Box::new(File::open(path).map_err(|error| unreadable(path, error))?),
    };
    let mut bytes = Vec::new();
    source.take(Request::MAX_PROMPT as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
    if bytes.len() > Request::MAX_PROMPT {
        return Err(too_large.because(format!("{} is larger than {} MiB", path.display(), Request::MAX_PROMPT >> 20)));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = files::line_at(error.as_bytes(), error.utf8_error().valid_up_to());
        Reason::InvalidInput.because(format!("{}, line {line}: it is not UTF-8 text; save it as UTF-8", path.display()))
    })
}

fn unreadable(path: &Path, error: std::io::Error) -> Fault {
    Reason::InvalidInput.because(format!("cannot read {}: {error}", path.display()))
}
