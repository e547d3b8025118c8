//! What rules add to a hook with the default guards.

use std::time::Duration;

use crate::machine::{EVERYDAY, Machine};
use crate::measure::{Row, interleaved};

/// Of each sort in turn. None matches, so all are tried.
fn with_rules(count: usize) -> Machine {
    let rule = |number| match number % 5 {
        0 => format!("command = ['npm{number} install', 'npm{number} i']\ndeny = 'Use pnpm.'"),
        1 => format!("command = 'git commit{number}'\nbranch = ['main', 'release/*']\ndeny = 'Make a branch first.'"),
        2 => format!("write = 'db{number}/migrations/**'\ncommitted = true\ndeny = 'Add a new migration.'"),
        3 => format!("mcp = 'github/merge{number}'\nask = 'People merge.'"),
        _ => format!("command = 'kubectl{number} --context *prod*'\nask = 'This changes production.'"),
    };
    let machine = Machine::new();
    let rules: String = (0..count).map(|number| format!("[[rules]]\n{}\n\n", rule(number))).collect();
    std::fs::create_dir_all(machine.path("home")).unwrap();
    std::fs::write(machine.path("home/config.toml"), rules).unwrap();
    assert_eq!(machine.run(&["try", "npm0 i"]).contains("deny: rules"), count > 0);
    machine
}

pub(crate) fn run() -> Vec<Row> {
    let [none, some, many] = [0, 20, 200].map(with_rules).map(|machine| (machine.shell(EVERYDAY), machine));
    let hook = |(event, machine): &(String, Machine)| machine.hook(event);
    let [none, some, many] = interleaved(500, [&mut || hook(&none), &mut || hook(&some), &mut || hook(&many)]);
    let added = |work, median: Duration, most: u64| {
        let added = median.saturating_sub(none.median());
        Row::new(work, format!("{added:.2?}")).target(format!("≤ {most} ms"), added <= Duration::from_millis(most))
    };
    vec![
        Row::new("A hook with the default guards and no rule", &none),
        added("What 20 rules add", some.median(), 1),
        added("What 200 rules add", many.median(), 10),
    ]
}
