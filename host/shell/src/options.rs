//! Splits arguments as `getopt_long` and git do.

/// A command's options and operands.
///
/// A spec lists the options that matter, separated by spaces. `|` joins
/// spellings, of which the last is the option's name, and a final `=` says that
/// it takes a value: `"-f|--force -b= -m|--message="`. Short options cluster
/// unless the whole word is a listed flag, long ones may be abbreviated, `--no-x` cancels `--x`, and `--` ends the
/// options. An option that is not listed is taken for a flag, and dropped.
#[derive(Debug, Default)]
pub struct Options<'a> {
    /// Each listed option that was given, in order, with its value or the empty string.
    pub given: Vec<(&'a str, &'a str)>,
    /// The words that are neither options nor their values.
    pub operands: Vec<&'a str>,
    /// How many operands came before `--`, if there was one.
    pub before_dashes: Option<usize>,
}

impl<'a> Options<'a> {
    /// Parses options wherever they stand among the operands.
    pub fn parse(args: &'a [String], spec: &'a str) -> Self {
        let mut options = Self::default();
        let mut rest = args;
        while options.before_dashes.is_none() {
            let Some((operand, after)) = options.take(rest, spec).split_first() else { return options };
            options.operands.push(operand);
            rest = after;
        }
        options.operands.extend(rest.iter().map(String::as_str));
        options
    }

    /// Parses the options before the first operand, and gives the words from there on.
    pub fn leading(args: &'a [String], spec: &'a str) -> (Self, &'a [String]) {
        let mut options = Self::default();
        let rest = options.take(args, spec);
        (options, rest)
    }

    /// Whether the option with this name was given.
    pub fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    /// The option's last value.
    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.given.iter().rev().find(|(given, _)| *given == name).map(|(_, value)| *value)
    }

    /// All of the option's values.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.given.iter().filter(move |(given, _)| *given == name).map(|(_, value)| *value)
    }

    fn record(&mut self, name: &'a str, value: &'a str) {
        // Every lookup reads the whole list, so it must stay short.
        const MAX_GIVEN: usize = 128;
        if value.is_empty() || self.given.len() >= MAX_GIVEN {
            self.given.retain(|(given, _)| *given != name);
        }
        self.given.push((name, value));
    }

    fn take(&mut self, args: &'a [String], spec: &'a str) -> &'a [String] {
        // Longer runs of letters are text that happens to start with a dash.
        const MAX_CLUSTER: usize = 24;
        let mut args = args.iter();
        while let Some(arg) = args.as_slice().first().filter(|arg| arg.len() > 1 && arg.starts_with('-')) {
            args.next();
            let mut next_word = || args.next().map_or("", String::as_str);
            if arg == "--" || arg == "--end-of-options" {
                self.before_dashes = Some(self.operands.len());
                break;
            } else if let Some(long) = arg.strip_prefix("--") {
                let (long, value) = long.split_once('=').map_or((long, None), |(long, value)| (long, Some(value)));
                if let Some((name, takes_value)) = find_long(spec, long) {
                    self.record(name, value.unwrap_or_else(|| if takes_value { next_word() } else { "" }));
                } else if let Some((name, _)) = long.strip_prefix("no-").and_then(|long| find_long(spec, long)) {
                    self.given.retain(|(given, _)| *given != name);
                }
                continue;
            }
            if let Some((name, false)) = find(spec, |spelling| arg.len() > 2 && spelling == arg) {
                self.record(name, "");
                continue;
            }
            for (at, letter) in arg.bytes().enumerate().skip(1).take(MAX_CLUSTER) {
                match find(spec, |spelling| spelling.as_bytes() == [b'-', letter]) {
                    Some((name, true)) => {
                        let attached = &arg[at + 1..];
                        self.record(name, if attached.is_empty() { next_word() } else { attached });
                        break;
                    }
                    Some((name, false)) => self.record(name, ""),
                    None => {}
                }
            }
        }
        args.as_slice()
    }
}

fn find_long<'a>(spec: &'a str, long: &str) -> Option<(&'a str, bool)> {
    find(spec, |spelling| spelling.strip_prefix("--") == Some(long)).or_else(|| {
        find(spec, |spelling| {
            !long.is_empty() && spelling.strip_prefix("--").is_some_and(|full| full.starts_with(long))
        })
    })
}

/// The name of the first option with such a spelling, and whether it takes a value.
fn find(spec: &str, is_it: impl Fn(&str) -> bool) -> Option<(&str, bool)> {
    spec.split_ascii_whitespace().find_map(|entry| {
        let spellings = entry.trim_end_matches('=');
        spellings.split('|').any(&is_it).then(|| (spellings.rsplit('|').next().unwrap_or(""), entry.ends_with('=')))
    })
}
