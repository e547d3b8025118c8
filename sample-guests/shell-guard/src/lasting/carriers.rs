//! Programs that run a tool by its name, or a command in a container or on another machine.
//!
//! The walk does not follow these, as the paths in such a command are not this machine's.

use hookwell_shell::{Options, word};

pub(super) enum Carried<'a> {
    /// A tool with its arguments.
    Here(&'a [String]),
    /// The source of a command line.
    Elsewhere(String),
}

const CONTAINER: &str = "-e|--env= --env-file= -u|--user= -w|--workdir= -v|--volume= -p|--publish= --name= --index= \
                         --net|--network= --entrypoint= --mount= --platform= -l|--label= --add-host= --link= \
                         -m|--memory= --cpus= --gpus= --shm-size= -h|--hostname= --restart= --pull= -d --rm";
const COMPOSE: &str = "-f|--file= -p|--project-name= --profile= --env-file= --project-directory=";
const ENGINE: &str = "-c|--context= -H|--host= --config= -l|--log-level=";

pub(super) fn carried<'a>(program: &str, args: &'a [String]) -> Option<Carried<'a>> {
    // The words after these options, and after so many operands.
    let after = |args: &'a [String], spec: &'static str, operands| Options::leading(args, spec).1.get(operands..);
    // The words after one of these subcommands.
    let below = |args: &'a [String], spec, names: &str| {
        let (name, rest) = after(args, spec, 0)?.split_first()?;
        word::is_in(name, names).then_some(rest)
    };
    let in_container = |args, spec| {
        let (options, rest) = Options::leading(below(args, spec, "exec run")?, CONTAINER);
        let variables: String = options.values("--env").filter(|it| it.contains('=')).map(word::quoted).collect();
        Some(format!("env {variables}{}", word::quoted_line(rest.get(1..)?)))
    };
    let after_dashes = || args.iter().position(|arg| arg == "--").map(|at| &args[at + 1..]);
    let here = match program {
        "python" | "php" | "node" | "ruby" | "tsx" | "ts-node" => {
            let (options, rest) = Options::leading(args, "-c|-e|-r|--eval= -W|-X|-d=");
            (!options.has("--eval")).then_some(rest)
        }
        "java" => args.iter().position(|arg| arg == "-jar").map(|at| &args[at + 1..]),
        "pnpm" | "yarn" | "bun" => {
            let rest = after(args, "-F|--filter= -C|--dir|--cwd=", 0)?;
            let rest = below(rest, "", "workspace").map_or(Some(rest), |rest| rest.get(1..))?;
            below(rest, "", "exec run dlx x").or(Some(rest))
        }
        "uvx" => after(args, "--from= --with= -p|--python=", 0),
        "pipx" | "hatch" | "rye" | "pixi" | "conda" | "railway" => {
            after(below(args, "", "run")?, "--spec= -n|--name= -s|--service= -e|--environment=", 0)
        }
        "dotenv" | "dotenv-cli" | "dotenvx" | "doppler" | "op" | "infisical" | "aws-vault" | "env-cmd" => {
            after_dashes().or_else(|| after(args, "-e= -f= -c=", 0))
        }
        "sail" | "symfony" | "ddev" | "lando" => below(args, "", "exec").or(Some(args)),
        _ => None,
    };
    here.map(Carried::Here).or_else(|| {
        Some(Carried::Elsewhere(match program {
            "docker" | "podman" | "nerdctl" => match below(args, ENGINE, "compose container") {
                Some(rest) => in_container(rest, COMPOSE)?,
                None => in_container(args, ENGINE)?,
            },
            "docker-compose" | "podman-compose" => in_container(args, COMPOSE)?,
            "kubectl" | "oc" if args.iter().any(|arg| arg == "exec" || arg == "run") => {
                word::quoted_line(after_dashes()?)
            }
            "ssh" => after(after(args, "-b= -c= -D= -E= -F= -i= -J= -L= -l= -o= -p= -R=", 1)?, "", 0)?.join(" "),
            "heroku" => after(below(args, "", "run")?, "-a|--app= -r|--remote=", 0)?.join(" "),
            "fly" | "flyctl" => Options::parse(below(args, "", "ssh")?, "-C|--command=").value("--command")?.into(),
            _ => return None,
        }))
    })
}
