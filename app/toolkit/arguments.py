"""The one place where a tool's arguments are checked."""

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from functools import cache, partial
from types import GenericAlias
from typing import TYPE_CHECKING, Annotated, Any, Literal, NotRequired, get_args, get_origin

from pydantic import (
    AfterValidator,
    BeforeValidator,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)
from typing_extensions import TypedDict

from app.toolkit.schema import REQUIRED, Choices, Parameter, item_hint, parameters_of, unwrapped
from brain.errors import BrainError
from brain.hints import nearest

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

MAX_ITEMS = 1000
MAX_NUMBER = 2**31
_MAX_NESTING = 20
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# A project is a domain, and a model carries a name over from one tool to the next.
_SYNONYMS = {"project": "domain", "domain": "project", "noteId": "ids"}


class _UnknownName(ValueError):
    """With the name, those that there are, and the one whose object has such a field."""


class _UnknownWord(ValueError):
    """With the value, and the fixed words that it may be."""


def validated(
    parameters: dict[str, Parameter], given: dict[str, Any], choices: Choices | None = None
) -> dict[str, Any]:
    """The arguments under the handler's names. Null means absent. A hint offers only the `choices`."""
    try:
        return _adapter(tuple(parameters.values())).validate_python(given)
    except ValidationError as error:
        raise _explained(error.errors(include_url=False)[0], choices or {}) from None


def parse_arguments(text: str | bytes) -> dict[str, Any]:
    example = """For example: {"query": "tea"}"""
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BrainError("invalid_json", f"The arguments are not valid JSON: {error}.", example) from error
    if not isinstance(parsed, dict):
        raise BrainError("invalid_json", "The arguments must be one JSON object.", example)
    return parsed


@cache
def _adapter(parameters: tuple[Parameter, ...]) -> TypeAdapter[dict[str, Any]]:
    """Built at a tool's first call, so that start-up pays for none."""
    return TypeAdapter(_object_type(parameters, dict))


def _object_type(parameters: Sequence[Parameter], build: Callable[..., Any]) -> Any:
    names = {each.public_name: each.name for each in parameters}
    blankable = {each.public_name for each in parameters if _may_be_blank(each)}
    required = [each for each in parameters if each.default is REQUIRED]
    # In a list of objects, a text stands for the one field that is needed: "Use TOML" for a decision.
    main = required[0].public_name if build is not dict and [e.hint for e in required] == [str] else None

    def present(value: Any) -> dict[str, Any]:
        if main and isinstance(value, str) and not value.lstrip().startswith(("{", "[")):
            value = {main: value}
        given = {
            name: each
            for name, each in _as_object(value).items()
            if each is not None and not (name in blankable and each in ("", "null"))
        }
        for name, meant in _SYNONYMS.items():
            if (
                name in given
                and name not in names
                and meant in names
                and given.get(meant) in (None, given[name])
            ):
                given[meant] = given.pop(name)
        # Before any value is judged, since a misspelt name explains a missing one.
        if unknown := [name for name in given if name not in names]:
            raise _UnknownName(unknown[0], list(names), _holder(parameters, unknown[0]))
        return given

    fields = {
        each.public_name: _type(each.hint) if each.default is REQUIRED else NotRequired[_type(each.hint)]
        for each in parameters
    }
    return Annotated[
        TypedDict("Arguments", fields),  # type: ignore[operator]
        BeforeValidator(present),
        AfterValidator(lambda found: build(**{names[name]: value for name, value in found.items()})),
    ]


def _holder(parameters: Sequence[Parameter], name: str) -> str | None:
    for each in parameters:
        bare = unwrapped(each.hint)[0]
        if (
            isinstance(bare, type)
            and is_dataclass(bare)
            and name in (e.public_name for e in parameters_of(bare))
        ):
            return each.public_name
    return None


def _type(hint: Any) -> Any:
    """The hint, with the coercions that clients need and the limits that every argument has."""
    bare, constraints = unwrapped(hint)
    if item := item_hint(bare):
        return Annotated[GenericAlias(list, _type(item)), *constraints, BeforeValidator(_as_list)]
    if isinstance(bare, type) and is_dataclass(bare):
        return _object_type(parameters_of(bare), bare)
    if get_origin(bare) is dict:
        return Annotated[bare, BeforeValidator(_as_object), AfterValidator(_storable)]
    if get_origin(bare) is Literal:
        return Annotated[bare, WrapValidator(partial(_chosen, get_args(bare)))]
    if bare is bool:
        return bare
    if bare is str:
        return Annotated[bare, *constraints, BeforeValidator(_as_text), AfterValidator(_storable)]
    return Annotated[bare, *constraints, BeforeValidator(_not_boolean), AfterValidator(_in_range)]


def _may_be_blank(parameter: Parameter) -> bool:
    """Some clients fill every field, with "" or "null" where they have nothing to say."""
    bare, constraints = unwrapped(parameter.hint)
    return (bare is not str or bool(constraints)) and parameter.default is not REQUIRED


def _decoded(value: Any, opening: str) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(opening):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value  # Only text that begins with a bracket.
    return value


def _as_list(value: Any) -> list[Any]:
    value = _decoded(value, "[")
    items = value if isinstance(value, list) else [value]
    if len(items) > MAX_ITEMS:
        raise ValueError(f"has {len(items)} items; the most is {MAX_ITEMS}")
    return items


def _as_object(value: Any) -> dict[str, Any]:
    value = _decoded(value, "{")
    if not isinstance(value, dict):
        raise ValueError("must be an object")
    return value


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else _not_boolean(value)


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("cannot be true or false")
    return value


def _in_range(value: float) -> float:
    if abs(value) > MAX_NUMBER or math.isnan(value):
        raise ValueError("is out of range")
    return value


def _storable(value: Any, /, *, depth: int = 0) -> Any:
    if depth > _MAX_NESTING:
        raise ValueError(f"is nested more than {_MAX_NESTING} deep")
    if isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            _storable(each, depth=depth + 1)
    elif isinstance(value, str) and (bad := _UNSTORABLE.search(value)):
        raise ValueError(f"holds U+{ord(bad[0]):04X} at position {bad.start()}, which cannot be stored")
    return value


def _chosen(options: tuple[str, ...], value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise _UnknownWord(value, list(options)) from None


def _explained(problem: "ErrorDetails", choices: Choices) -> BrainError:
    """Pydantic's error in our words, with a hint."""
    path = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for each in problem["loc"])[1:]
    match problem.get("ctx", {}).get("error") or problem["type"]:
        case _UnknownName(args=(name, known, holder)):
            close = f"{holder}.{name}" if holder else nearest(name, known)
            listed = f"The arguments are: {', '.join(known)}." if known else "This tool takes no arguments."
            return BrainError(
                "invalid_param",
                f"There is no argument {(path and f'{path}.') + name[:60]!a}.",
                f"Did you mean {close}? {listed}" if close else listed,
            )
        case _UnknownWord(args=(word, options)):
            options = choices.get(path, options)
            close = nearest(word, options) if isinstance(word, str) else None
            return BrainError(
                "invalid_value",
                f"{path} cannot be {ascii(word[:60]) if isinstance(word, str) else 'that'}.",
                (f"Did you mean {close}? " if close else "") + f"Use one of: {', '.join(options)}.",
            )
        case "missing":
            name = str(problem["loc"][-1])
            return BrainError("missing_param", f"{path} is required.", f"Repeat the call with {name}.")
        case "predicate_failed":
            return BrainError("invalid_value", f"{path} is not a real date.", "Write it as YYYY-MM-DD.")
        case "string_unicode":
            cause = "holds an unpaired surrogate, which cannot be stored"
        case ValueError() as error:
            cause = str(error)
        case _:
            cause = re.sub(r"^\w+ | after validation", "", problem["msg"])
    return BrainError("invalid_value", f"{path} {cause}.", f"Correct {path} and repeat the call.")
