import fnmatch
import re
import shlex

PATTERNS = [
    (re.compile(r"\bcurl\b.*\|\s*(ba)?sh\b"), "Download the script, and read it first."),
    (re.compile(r"\bchmod\s+(-R\s+)?777\b"), "Give only the rights that are needed."),
    (re.compile(r"(?i)\bdrop\s+(table|database)\b"), "Write a migration."),
]
FORBIDDEN = {
    "npm": {"publish", "unpublish"},
    "cargo": {"publish", "yank"},
    "terraform": {"apply", "destroy"},
    "kubectl": {"delete", "drain"},
}
PROTECTED = ["*.pem", "*/migrations/*", "*.lock"]
SEPARATORS = {"&&", "||", ";", "|", "&"}


def commands(line: str) -> list[list[str]]:
    found: list[list[str]] = [[]]
    for word in shlex.shlex(line, posix=True, punctuation_chars=True):
        if word in SEPARATORS:
            found.append([])
        else:
            found[-1].append(word)
    return [words for words in found if words]


def judge(line: str) -> str | None:
    for pattern, advice in PATTERNS:
        if pattern.search(line):
            return advice
    for program, *arguments in commands(line):
        if FORBIDDEN.get(program, set()).intersection(arguments):
            return f"`{program}` does that only in CI."
        named = (path for path in arguments for glob in PROTECTED if fnmatch.fnmatch(path, glob))
        if program in ("rm", "mv") and (path := next(named, None)):
            return f"{path} must stay."
    return None
