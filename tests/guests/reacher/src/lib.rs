//! The command `do ACTION [TARGET [MORE]]` replies with the result, or with the error's code and message.

use hookwell_guest::notify::Channel;
use hookwell_guest::{Command, Commands, Reply, Result, exec, http, notify, runner, workspace};

struct Reacher;

fn act(action: &str, target: &str, more: Option<&str>) -> Result<String> {
    Ok(match action {
        "read" => workspace::read_to_string(target)?,
        "size" => workspace::read(target)?.len().to_string(),
        "list" => workspace::list(target)?.into_iter().map(|entry| entry.path).collect::<Vec<_>>().join(" "),
        "write" => workspace::write(target, more.unwrap_or_default()).map(|()| String::new())?,
        "exec" => {
            let command = more.into_iter().fold(exec::Command::new(target), |command, word| command.arg("word", word));
            String::from_utf8(command.run()?.stdout)?
        }
        "get" => {
            let headers = more.and_then(|header| header.split_once(": "));
            let request =
                headers.into_iter().fold(http::Request::get(target), |it, (name, value)| it.header(name, value));
            let response = request.send()?;
            format!("{} {}", response.status, response.text()?)
        }
        "notify" => notify::send(Channel::Desktop, target, more.unwrap_or_default()).map(|()| String::new())?,
        "ask" => runner::Request::new("Well?").runner(target).run()?.status.as_str().into(),
        "nothing" => String::new(),
        other => panic!("no action {other}"),
    })
}

impl Commands for Reacher {
    fn commands() -> Result<Vec<Command>> {
        Ok(vec![Command::new("do", "ACTION [TARGET [MORE]]", "Uses one import")])
    }

    fn run_command(_: &str, arguments: &[String]) -> Result<Reply> {
        let word = |index: usize| arguments.get(index).map(String::as_str);
        let done = act(&arguments[0], word(1).unwrap_or_default(), word(2));
        Ok(done.map_or_else(|error| Reply::failure(format!("{}: {error}", error.code())), Reply::success))
    }
}

hookwell_guest::export!(Reacher: Commands);
