"""Turns a tool's type hints into a JSON Schema, and checks input against such a schema."""

import inspect
import json
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, Literal

Schema = dict[str, Any]

TYPES: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    types.NoneType: "null",
}


def of_parameters(function: Callable[..., object]) -> Schema:
    hints = typing.get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters.values()
    for parameter in parameters:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"a tool's parameters are given by name, which `{parameter.name}` cannot be")
    return {
        "type": "object",
        "properties": {parameter.name: of_hint(hints.get(parameter.name, Any)) for parameter in parameters},
        "required": [parameter.name for parameter in parameters if parameter.default is parameter.empty],
        "additionalProperties": False,
    }


def of_hint(hint: object) -> Schema:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint is Any:
        return {}
    if origin is Annotated:
        notes = " ".join(note for note in arguments[1:] if isinstance(note, str))
        return of_hint(arguments[0]) | ({"description": notes} if notes else {})
    if origin is Literal:
        # Some providers refuse an enum that has no type.
        kinds = {type(choice) for choice in arguments}
        return (of_hint(kinds.pop()) if len(kinds) == 1 else {}) | {"enum": list(arguments)}
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [of_hint(argument) for argument in arguments]}
    if origin is list and arguments:
        return {"type": "array", "items": of_hint(arguments[0])}
    if origin is dict and arguments:
        return {"type": "object", "additionalProperties": of_hint(arguments[1])}
    if hint in TYPES:
        return {"type": TYPES[hint]}
    shown = inspect.formatannotation(hint).removeprefix("extension.")
    raise TypeError(f"a tool cannot take {shown}; use JSON's types or `Literal`, or give @tool an input_schema")


def misfit(value: Any, schema: Schema, place: str = "the input") -> str | None:
    """Why a value does not fit a schema that this module made."""
    found = TYPES[type(value)]
    wanted = schema.get("type", found)
    if wanted != found and (wanted, found) != ("number", "integer"):
        return f"{place} must be of type {wanted}, not {found}"
    if "enum" in schema and value not in schema["enum"]:
        return f"{place} must be one of {json.dumps(schema['enum'], ensure_ascii=False)}"
    if "anyOf" in schema:
        reasons = [misfit(value, option, place) for option in schema["anyOf"]]
        return reasons[0] if all(reasons) else None
    inner = []
    if found == "array":
        inner = [(item, schema.get("items", {}), f"each item of {place}") for item in value]
    if found == "object":
        for key in schema.get("required", ()):
            if key not in value:
                return f"`{key}` is missing"
        for key, item in value.items():
            rule = schema.get("properties", {}).get(key, schema.get("additionalProperties", {}))
            if rule is False:
                return f"there is no parameter `{key}`"
            inner.append((item, rule, f"`{key}`"))
    return next(filter(None, (misfit(*part) for part in inner)), None)
