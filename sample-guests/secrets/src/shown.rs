//! Tells whether a shell line plainly prints a secret of the environment, or one that a command gives.
//!
//! Redaction is not enough for these. Some agents ignore it, and a password manager's answer is known to nobody.

use std::cell::RefCell;

use guard_host::Host;
use hookwell_secrets::names;
use hookwell_shell::leaks::{self, Sources};
use hookwell_shell::{Start, word};

use crate::printers;

/// The walk keeps track of a few more than this.
const MAX_VARIABLES: usize = 96;

/// The last command that printed a secret.
#[derive(Default)]
struct Commands(RefCell<Option<String>>);

impl Sources for Commands {
    fn output(&self, argv: &[String]) -> Option<String> {
        let (name, text) = printers::output(argv)?;
        self.0.replace(Some(name));
        Some(text)
    }
}

/// The reason to stop the line, if there is one.
pub(crate) fn reason(source: &str, host: &dyn Host) -> Option<String> {
    let words = |also: &'static str| source.split(move |c: char| !c.is_ascii_alphanumeric() && !also.contains(c));
    let lists = words("_-./")
        .any(|it| word::is_in(&hookwell_shell::spelling::program(it), "env printenv set export declare typeset"));
    let may_print = lists || source.contains('$');
    if !may_print && !printers::is_named(words("_-").filter(|word| word.len() > 1)) {
        return None;
    }
    let known = if may_print { host.secret_variables() } else { Vec::new() };
    // The agent's shell may have more variables than Hookwell sees, from the user's profile.
    let is_secret = |name: &&str| {
        known.iter().any(|it| it == name)
            || (name.contains(['_', 'P', 'S', 'T'])
                && !name.contains(char::is_lowercase)
                && names::is_secret(name)
                && is_used(source, name))
    };
    let mut named = Vec::new();
    for name in words("_").filter(|it| may_print && (3..64).contains(&it.len())).take(10_000) {
        if named.len() < MAX_VARIABLES / 2 && !named.contains(&name) && is_secret(&name) {
            named.push(name);
        }
    }
    let all = named.iter().copied().chain(known.iter().map(String::as_str)).take(MAX_VARIABLES);
    let variables: Vec<_> = all.map(|name| (name, leaks::value_of(name))).collect();
    let (start, commands) =
        (Start { cwd: "/", workspace: "/", home: None, temp: None, variables: &variables }, Commands::default());
    let mut leaks = leaks::follow(source, &start, &commands);
    let unreadable =
        leaks.problem.filter(|_| !leaks.is_shown).map(|problem| hookwell_shell::unreadable::cause(source, problem));
    if unreadable.is_some() {
        leaks = leaks::follow(&hookwell_shell::unreadable::plain(source), &start, &commands);
    }
    let reason = match (commands.0.into_inner(), named.first()) {
        _ if !leaks.is_shown => return None,
        (Some(command), _) => format!(
            "`{0}` would print a secret. Pass it on without showing it, as in `NAME=$({0} …) COMMAND`, or send the \
             output to /dev/null to see whether it works.",
            word::shown(&command)
        ),
        (_, Some(name)) if !leaks.lists_environment => format!(
            "This would print the secret in `${name}`. A command may use the variable. To see whether it is set, run \
             `[ -n \"${name}\" ] && echo set`."
        ),
        _ => "This would print the environment, which holds secrets. List only the names with `env | cut -d= -f1`, \
              or print the variables that you need, as in `printenv PATH`."
            .into(),
    };
    Some(unreadable.map(|cause| format!("The command {cause}. ")).unwrap_or_default() + &reason)
}

/// A bare word such as `TOKEN` is a variable only after a `$` or `printenv`. Else it is a pattern, or prose.
fn is_used(source: &str, name: &str) -> bool {
    (name.contains('_') && !name.starts_with('_'))
        || ["$", "${", "printenv "].iter().any(|start| source.contains(&[start, name].concat()))
}
