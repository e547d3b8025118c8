"""Does what ../rust/src/commands.rs does."""

import random
import time
from datetime import timedelta

from fields import fields, reply

import hookwell as hw
from hookwell import exec, http, log, notify, runner, settings, state, workspace

SCOPES = {name: getattr(state, name) for name in ("turn", "thread", "session", "project", "user")}


@hw.command(usage="WHAT [ARGUMENT…]")
def do(arguments: list[str]) -> str | hw.Reply:
    """Calls an import"""
    return reply(lambda: run(arguments))


def run(arguments: list[str]) -> str | None:
    match arguments:
        case ["place"]:
            at = hw.place()
            who = fields(at.extension, at.agent, at.model, at.mode)
            ids = fields(at.session_id, at.thread_id, at.turn_id, at.subagent_id)
            return "\n".join([who, ids, fields(at.workspace, at.home, bool(at.temp), ",".join(at.protected))])
        case ["resolve", path]:
            return hw.resolve_path(path)
        case ["folders"]:
            return ",".join(hw.workspace_folders())
        case ["credential", one, other]:
            return fields(hw.is_credential(one), hw.is_credential(other))
        case ["fact", agent, key]:
            return fields(hw.agent_fact(agent, key), hw.agent_fact(None, key))
        case ["listed", name, path, glob]:
            return fields(settings.lists_path(name, path), settings.lists_any(name, glob))
        case ["committed", path]:
            return fields(hw.facts.is_committed(path))
        case ["status", path]:
            it = hw.facts.status(path)
            disk = fields(it.path, it.repository, it.exists, it.is_folder)
            git = fields(it.tracked, it.ignored, it.changed, it.staged, it.unstaged, it.conflict)
            return "\n".join([disk, git, fields(it.clean_before_turn)])
        case ["names", folder]:
            return ",".join(hw.facts.names_in(folder))
        case ["secret-keys", path]:
            return ",".join(hw.secrets.in_file(path))
        case ["secret-variables"]:
            return ",".join(hw.secrets.in_environment())
        case ["unsaved", path]:
            return ",".join(it.path for it in hw.facts.unsaved_below(path))
        case ["branch", name, folder]:
            here = hw.facts.is_branch(name), hw.facts.current_branch()
            return fields(*here, hw.facts.is_branch(name, folder), hw.facts.current_branch(folder))
        case ["messages", count]:
            return ",".join(f"{it.kind} {it.text}" for it in hw.recent_messages(int(count)))
        case ["time"]:
            now = hw.local_time()
            offset = int((now.utcoffset() or timedelta()).total_seconds())
            return fields(now.year, now.month, now.day, now.hour, now.minute, now.second, now.isoweekday(), offset)
        case ["rules"]:
            return ",".join(fields(rule["name"], rule["most"]) for rule in settings.get("rules"))
        case ["late"]:
            try:
                exec.run("check", {"mode": "m", "files": []})
            except hw.Error as error:
                return fields(error.code, error.output)
        case ["show", text]:
            hw.show(text)
        case ["log", text]:
            for write in log.debug, log.info, log.warn, log.error:
                write(text)
        case ["print", text]:
            print(text)
        case ["random"]:
            old, new = state.user.get("random"), str(random.random())
            state.user.set("random", new)
            return "repeated" if old == new else "new"
        case ["clock"]:
            return fields(time.time() > 1_700_000_000)

        case ["setting", name]:
            return str(settings.get(name) or "-")
        case ["settings"]:
            values = settings.all()
            return fields(values["word"], values["count"], values["flag"], ",".join(values["list"]))

        case ["get", scope, key]:
            return str(SCOPES[scope].get(key, "-"))
        case ["set", scope, key, text]:
            SCOPES[scope].set(key, text)
        case ["delete", scope, key]:
            SCOPES[scope].delete(key)
        case ["keys", scope, prefix]:
            return ",".join(SCOPES[scope].keys(prefix))
        case ["count", scope, key]:
            return str(SCOPES[scope].update(key, lambda count: count + 1, default=0))

        case ["read", path]:
            return workspace.read_text(path)
        case ["write", path, text]:
            workspace.write(path, text)
        case ["list", glob]:
            return "\n".join(fields(it.path, it.kind, it.size) for it in workspace.list(glob))
        case ["bytes", path]:
            workspace.write(path, bytes(range(256)))
            return fields(workspace.read(path) == bytes(range(256)))

        case ["exec", name, cwd, stdin, mode, *files]:
            output = exec.run(name, {"mode": mode, "files": files}, cwd=cwd, stdin=stdin)
            return f"{fields(output.exit_code, output.truncated, output.error_text)}\n{output.text}"
        case ["http", method, url, body]:
            response = http.send(method, url, headers={"x-asked": "yes"}, body=body)
            return f"{fields(response.status, response.header('X-Answered'))}\n{response.text}"
        case ["review"]:
            return ran(runner.run())
        case ["ask", name, model, prompt]:
            return ran(runner.run(prompt, runner=name, model=model, schema={"type": "object"}, other_family=True))
        case ["notify", channel, title, body]:
            notify.send(title, body, channel=notify.Channel(channel))
        case _:
            raise hw.Error("no such command", code="invalid")
    return None


def ran(it: runner.Response) -> str:
    return f"{fields(it.runner, it.status, it.model, it.family, it.verdict, it.reason)}\n{it.output}"
