"""An example in Python: context after a tool, workspace files, a setting, and a package from PyPI."""

import ast
import json
import tomllib
from collections.abc import Callable
from pathlib import PurePath

import yaml

from hookwell import Error, File, Moment, context, log, settings, workspace

PARSERS: dict[str, Callable[[str], object]] = {
    ".json": json.loads,
    ".py": ast.parse,
    ".toml": tomllib.loads,
    # Only the syntax: tags such as `!Ref` mean something to their own reader.
    ".yaml": lambda text: list(yaml.parse(text)),
    ".yml": lambda text: list(yaml.parse(text)),
}


@context
def after_writing(moment: Moment) -> list[str]:
    files = moment.call.files if moment.call else []
    return [fault for file in files if file.access == "write" and (fault := fault_in(file))]


def fault_in(file: File) -> str | None:
    path = PurePath(file.path)
    if path.suffix not in PARSERS or any(path.match(glob) for glob in settings.get("skip")):
        return None
    try:
        # An edit carries only its own lines, so the file is read as it is now.
        PARSERS[path.suffix](workspace.read_text(path))
    except Error as error:
        log.info(f"{path} was not checked: {error}")
    except (SyntaxError, ValueError, yaml.YAMLError) as error:
        return f"{path} does not parse after your change. Fix it before you go on: {error}"
    return None
