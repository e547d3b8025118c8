//! What the programs that print their input leave of its secrets. Where that is not sure, they leave all.

use hookwell_secrets::names::{self, Name};

use super::pattern::{Pattern, Syntax};
use super::stand_in::{HARMLESS_LENGTH, nothing, with_sample, without_sample};
use super::{awk, sed};
use crate::Options;
use crate::word::{SECRET, UNKNOWN, is_in, unversioned};

const PICKERS: &str = "grep egrep fgrep rg sed awk gawk mawk cut jq yq head tail tr diff";
const PRINTERS: &str = "cat tac nl less more bat batcat strings xxd od hexdump base64 sort uniq paste join comm column \
                        fold fmt pr rev expand iconv tee envsubst sdiff colordiff";

/// Whether [`follow`](super::follow) knows what a program does with the files that it reads.
pub fn is_filter(program: &str, args: &[String]) -> bool {
    is_in(program, PICKERS)
        || is_in(program, PRINTERS)
        || (program == "perl" && args.first().is_some_and(|arg| arg == "-pe"))
        || (unversioned(program) == "python" && args.iter().any(|arg| arg == "json.tool"))
}

pub(super) fn apply(program: &str, args: &[String], input: &str) -> String {
    let filtered = match program {
        "grep" | "egrep" | "fgrep" | "rg" => grep(program, args, input),
        "sed" | "perl" => sed::apply(program, args, input),
        "awk" | "gawk" | "mawk" => awk::apply(args, input),
        "cut" => cut(args, input),
        "jq" | "yq" => picks_no_secret(args).then(nothing),
        "tail" if ends_in_known_lines(args, input) => Some(nothing()),
        "head" | "tail" => head(program, args, input),
        "diff" => Options::parse(args, "-q|--brief").has("--brief").then(nothing),
        _ => None,
    };
    filtered.unwrap_or_else(|| input.into())
}

/// Changes each line that has a secret, and keeps the others.
pub(super) fn each_secret_line(input: &str, mut change: impl FnMut(&str) -> String) -> String {
    input.lines().map(|line| if line.contains(SECRET) { change(line) } else { line.into() } + "\n").collect()
}

fn grep(program: &str, args: &[String], input: &str) -> Option<String> {
    const SPEC: &str = "-e|--regexp= -f|--file= -A|-B|-C|--after-context|--before-context|--context= -m|--max-count= \
        -q|-c|-l|--quiet|--silent|--count|--files-with-matches|--files-without-match|--no-lines -L -i|-S|--ignore-case \
        -v|--invert-match -o|--only-matching -E|-P|--perl-regexp|--extended-regexp -F|--fixed-strings --include= \
        --exclude= --exclude-dir= -g|--glob= -t|--type=";
    let options = Options::parse(args, SPEC);
    if options.has("--no-lines") || (options.has("-L") && program != "rg") {
        return Some(nothing());
    }
    let syntax = match program {
        _ if program == "fgrep" || options.has("--fixed-strings") => Syntax::Fixed,
        "grep" if !options.has("--extended-regexp") => Syntax::Basic,
        _ => Syntax::Extended,
    };
    let mut sources: Vec<_> = options.values("--regexp").collect();
    sources.extend(options.operands.first().filter(|_| sources.is_empty()));
    let patterns: Vec<_> = sources.iter().map(|it| Pattern::new(it, syntax, options.has("--ignore-case"))).collect();
    if options.has("--file") || options.has("--context") {
        return None;
    }
    if options.has("--invert-match") {
        let is_kept = |line: &&str| !line.contains(SECRET) || !patterns.iter().any(|it| it.surely_matches(line));
        return Some(input.lines().filter(is_kept).flat_map(|line| [line, "\n"]).collect());
    }
    let mut output = String::new();
    for line in input.lines().filter(|line| line.contains(SECRET)) {
        let Some((pattern, line)) = patterns.iter().find_map(|it| Some((it, it.pick(line)?))) else { continue };
        match pattern.regex.as_ref().filter(|_| options.has("--only-matching") && !line.starts_with(SECRET)) {
            Some(regex) => {
                let sample = with_sample(&line.replace(UNKNOWN, "KEY"));
                output.extend(
                    regex
                        .find_iter(&sample)
                        .map(|found| without_sample(sample.get(found.range()).unwrap_or_default()) + "\n"),
                );
            }
            None => output += &(line + "\n"),
        }
    }
    Some(if output.is_empty() { nothing() } else { output })
}

fn cut(args: &[String], input: &str) -> Option<String> {
    let options = Options::parse(args, "-d|--delimiter= -f|--fields= -b|-c|--bytes|--characters= --complement");
    let list = options.value("--fields").or(options.value("--characters")).filter(|_| !options.has("--complement"))?;
    let range = |item: &str| {
        let (from, to) = item.split_once('-').unwrap_or((item, item));
        let bound = |text: &str, open| if text.is_empty() { Some(open) } else { text.parse::<usize>().ok() };
        Some(bound(from, 1)?..=bound(to, usize::MAX)?)
    };
    let ranges = list.split(',').map(range).collect::<Option<Vec<_>>>()?;
    let is_listed = |index: usize| ranges.iter().any(|range| range.contains(&(index + 1)));
    let delimiter = options.value("--delimiter").unwrap_or("\t");
    Some(each_secret_line(input, |line| {
        if !options.has("--fields") {
            let kept =
                with_sample(line).chars().enumerate().filter(|it| is_listed(it.0)).map(|it| it.1).collect::<String>();
            without_sample(&kept)
        } else if line.contains(delimiter) && !delimiter.is_empty() {
            let fields = line.split(delimiter).enumerate().filter(|it| is_listed(it.0));
            fields.map(|it| it.1).collect::<Vec<_>>().join(delimiter)
        } else {
            line.into()
        }
    }))
}

/// Whether `tail` prints only what the line itself has added to a file.
fn ends_in_known_lines(args: &[String], input: &str) -> bool {
    let counts =
        args.iter().filter_map(|arg| arg.trim_start_matches("-n").trim_start_matches('-').parse::<usize>().ok());
    let added = input.lines().rev().take_while(|line| crate::word::is_known(line)).count();
    !args.iter().any(|arg| arg.contains('+') || arg.starts_with("-c")) && counts.max().unwrap_or(10) <= added
}

/// Which lines are first or last is not known, so only a few bytes are harmless, and a key's first line.
fn head(program: &str, args: &[String], input: &str) -> Option<String> {
    let count = Options::parse(args, "-c|--bytes= -n=").value("--bytes").filter(|it| !it.starts_with(['+', '-']))?;
    let count: usize = count.parse().ok()?;
    match input.lines().collect::<Vec<_>>()[..] {
        _ if count <= HARMLESS_LENGTH => Some(nothing()),
        [line] if program == "head" => Some(without_sample(&with_sample(line).chars().take(count).collect::<String>())),
        _ => None,
    }
}

/// Whether a filter of `jq` gives only names, sizes, or fields that are settings by their names.
fn picks_no_secret(args: &[String]) -> bool {
    let options = Options::parse(args, "--arg= --argjson= --indent=");
    let Some(filter) = options.operands.iter().find(|word| !is_in(word, "e eval")) else { return false };
    let is_summary = |stage: &str| {
        is_in(stage, "keys keys[] keys_unsorted keys_unsorted[] length type paths empty") || stage.starts_with("has(")
    };
    let is_setting = |item: &str| {
        let item = item.split("//").next().unwrap_or(item).trim_matches(|c| " {}[]()?\"".contains(c));
        let name = item.rsplit('.').next().unwrap_or(item);
        name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
            && names::kind(name) == Name::Setting
            && !names::is_login_url(name)
    };
    let is_harmless = |item: &str| {
        item.split('|').any(|stage| is_summary(stage.trim_matches(|c| " (}".contains(c))))
            || item.rsplit('|').next().is_some_and(is_setting)
    };
    filter.split(',').all(is_harmless)
}
