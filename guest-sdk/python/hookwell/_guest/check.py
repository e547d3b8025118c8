"""Finds an extension's mistakes without running it."""

import ast
import builtins
import difflib
import re
import symtable
import sys
from collections.abc import Iterable, Iterator
from importlib.util import decode_source

from .._contract import DECORATORS, wrong_return

ANSWERS = {"Abort", "Allow", "Ask", "Deny", "Fragment", "Item", "Reply"}
BUILTINS = {"bool", "bytes", "dict", "float", "int", "list", "set", "str", "tuple"}
LITERALS: dict[type[ast.AST], str] = {
    ast.Compare: "bool",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.JoinedStr: "str",
    ast.List: "list",
    ast.ListComp: "list",
    ast.Set: "set",
    ast.Tuple: "tuple",
}

# What a plain hook script uses, and what takes its place. A project's top level does have files.
HABITS = {
    r"open|os\.(listdir|walk)|(os\.path|pathlib\.Path\(\))\.(exists|is_?file|is_?dir|read_text|read_bytes)": (
        "the sandbox has no files; use `workspace` or `facts` from hookwell"
    ),
    r"os\.(system|popen)|subprocess\.(run|call|check_call|check_output|Popen)": (
        "the sandbox has no processes; use `exec` from hookwell"
    ),
    r"sys\.stdin": "there is no standard input; a contributor is given the event as its argument",
    r"sys\.exit": "an exit code decides nothing; return the answer",
}

Problems = Iterator[tuple[ast.stmt | ast.expr, str]]


def public_names(module: str) -> list[str]:
    """The `__all__` of the SDK, or of one of its modules."""
    return list(getattr(sys.modules.get(f"hookwell.{module}".rstrip(".")), "__all__", []))


def hint(name: str, names: Iterable[str]) -> str:
    return "".join(f"; did you mean `{close}`?" for close in difflib.get_close_matches(name, sorted(names), 1))


class Source:
    """One of the author's files."""

    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        # What each imported name stands for, as `hookwell.state`.
        self.imported: dict[str, str] = {}
        self.own_names: set[str] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.arg | ast.FunctionDef):
                self.own_names.add(node.arg if isinstance(node, ast.arg) else node.name)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.own_names.add(node.id)
            elif isinstance(node, ast.Import):
                self.imported.update({it.asname or it.name: it.name for it in node.names})
            elif isinstance(node, ast.ImportFrom) and not node.level:
                self.imported.update({it.asname or it.name: f"{node.module}.{it.name}" for it in node.names})

    def full_name(self, node: ast.AST) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self.full_name(node.value)}.{node.attr}"
        if isinstance(node, ast.Call):
            return f"{self.full_name(node.func)}()"
        return self.imported.get(node.id, node.id) if isinstance(node, ast.Name) else "?"

    def sdk_name(self, node: ast.AST) -> str:
        """The SDK's name for what a node names or calls."""
        package, _, name = self.full_name(node.func if isinstance(node, ast.Call) else node).partition(".")
        return name if package == "hookwell" else ""

    def problems(self) -> Problems:
        for node in ast.walk(self.tree):
            if isinstance(node, ast.ImportFrom) and not node.level:
                for alias in node.names:
                    yield from unknown(node, f"{node.module}.{alias.name}")
            elif isinstance(node, ast.Attribute) and self.imported.get(ast.unparse(node).partition(".")[0]):
                yield from unknown(node, self.full_name(node))
            elif (
                isinstance(node, ast.Attribute) and self.full_name(node) == "exec.run" and "exec" not in self.own_names
            ):
                yield node, "this is Python's own `exec`; import it from hookwell"
            elif isinstance(node, ast.Expr) and self.sdk_name(node.value) in ANSWERS:
                yield node, f"this {self.sdk_name(node.value)} has no effect; return it"
            elif isinstance(node, ast.Raise) and node.exc and self.sdk_name(node.exc) in ANSWERS:
                yield node, f"{self.sdk_name(node.exc)} is no exception; return it"
            elif isinstance(node, ast.FunctionDef) and node.decorator_list:
                # Only the innermost decorator is given the function as it is written.
                decorator = self.sdk_name(node.decorator_list[-1])
                if decorator in DECORATORS:
                    yield from self.wrong_returns(node, decorator)

    def habits(self, parent: ast.AST) -> Problems:
        """Some of these would fail with no word of the sandbox, and some would quietly find nothing."""
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.If) and "__main__" in ast.unparse(node.test):
                continue
            if isinstance(node, ast.Name | ast.Attribute) and (name := self.full_name(node)) not in self.own_names:
                yield from ((node, advice) for habit, advice in HABITS.items() if re.fullmatch(habit, name))
            yield from self.habits(node)

    def wrong_returns(self, function: ast.FunctionDef, decorator: str) -> Problems:
        found: list[tuple[ast.stmt | ast.expr, str]] = []
        if function.returns:
            found += [(function.returns, kind) for kind in self.annotated(function.returns)]
        for node in own_returns(function):
            found += [(node, kind) for kind in self.evident(node.value)]
        for place, kind in found:
            if kind not in DECORATORS[decorator][2]:
                yield place, wrong_return(decorator, kind)

    def annotated(self, node: ast.expr) -> list[str]:
        """The types in an annotation that are certainly what they are called."""
        if isinstance(node, ast.BinOp):
            return self.annotated(node.left) + self.annotated(node.right)
        if isinstance(node, ast.Subscript):
            return self.annotated(node.value)
        return [name for name in (self.sdk_name(node) or ast.unparse(node),) if name in ANSWERS | BUILTINS]

    def evident(self, node: ast.expr | None) -> list[str]:
        """The types that an expression has on its face."""
        if node is None or isinstance(node, ast.Constant):
            return ["None" if node is None or node.value is None else type(node.value).__name__]
        if isinstance(node, ast.IfExp):
            return self.evident(node.body) + self.evident(node.orelse)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return ["bool"]
        if self.sdk_name(node) in ANSWERS:
            return [self.sdk_name(node) if isinstance(node, ast.Call) else f"the class {self.sdk_name(node)} itself"]
        return [LITERALS[type(node)]] if type(node) in LITERALS else []


def own_returns(node: ast.AST) -> Iterator[ast.Return]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            yield child
        elif not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield from own_returns(child)


def unknown(node: ast.stmt | ast.expr, full_name: str) -> Problems:
    package, *path = full_name.split(".")
    module, name = "".join(path[:-1]), "".join(path[-1:])
    if package != "hookwell" or not re.match("[a-zA-Z]", name) or module.startswith("_") or "()" in full_name:
        return
    if len(path) <= 2 and (names := public_names(module)) and name not in names:
        yield node, f"{full_name.rpartition('.')[0]} has no `{name}`{hint(name, names)}"


def scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from scopes(child)


def undefined(tree: ast.Module, table: symtable.SymbolTable) -> Problems:
    """The global names that nothing defines, unless the code is ready for that."""
    nodes = list(ast.walk(tree))
    if any(isinstance(node, ast.alias) and node.name == "*" for node in nodes):
        return
    symbols = [it for scope in scopes(table) for it in scope.get_symbols() if scope is table or it.is_global()]
    known = {it.get_name() for it in symbols if it.is_assigned() or it.is_imported()} | set(dir(builtins))
    missing = {it.get_name() for it in symbols if not it.get_name().startswith("__")} - known
    tries = [node for node in nodes if isinstance(node, ast.Try)]
    ready = [it for it in tries if any(not on.type or "NameError" in ast.unparse(on.type) for on in it.handlers)]
    probes = {node for it in ready for node in ast.walk(it)}
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in missing and node not in probes:
            missing.remove(node.id)
            advice = f"; add `import {node.id}`" if node.id in sys.stdlib_module_names else hint(node.id, known)
            advice = "; import it from hookwell" if node.id in public_names("") else advice
            yield node, f"Undefined name `{node.id}`{advice}"


def text_of(content: bytes | str) -> str:
    return content if isinstance(content, str) else decode_source(content)


def problems(file: str, content: bytes | str, *, is_script: bool) -> list[str]:
    """One line for each."""
    try:
        compile(content, file, "exec", dont_inherit=True)
    except SyntaxError as error:
        return [f"{file}:{error.lineno or 1}:{error.offset or 1}: invalid syntax: {error.msg}"]
    except (MemoryError, RecursionError):
        return [f"{file}: it is nested too deeply"]
    tree = ast.parse(content)
    source = Source(tree)
    found = [*source.problems(), *undefined(tree, symtable.symtable(text_of(content), file, "exec"))]
    found += source.habits(tree) if is_script else ()
    places = sorted((node.lineno, node.col_offset + 1, message) for node, message in found)
    return [f"{file}:{line}:{column}: {message}" for line, column, message in places]
