"""Type hints as JSON Schema. Pydantic's own spends twice the characters, which every conversation pays for."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from annotated_types import Ge, Le, MaxLen, MinLen, Predicate

from brain.clock import is_day

Schema = dict[str, Any]
Choices = Mapping[str, Sequence[str]]  # by argument, those of its fixed words that would not be refused
REQUIRED = inspect.Parameter.empty

_SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number"}


class Parameter(NamedTuple):
    name: str
    hint: Any
    default: Any

    @property
    def public_name(self) -> str:
        first, *rest = self.name.split("_")
        return first + "".join(word.capitalize() for word in rest)


def parameters_of(target: Callable[..., Any]) -> list[Parameter]:
    """A function's keyword-only parameters, or a dataclass's fields."""
    hints = get_type_hints(target, include_extras=True)
    return [
        Parameter(each.name, hints[each.name], each.default)
        for each in inspect.signature(target).parameters.values()
        if each.kind is each.KEYWORD_ONLY or is_dataclass(target)
    ]


def unwrapped(hint: Any) -> tuple[Any, list[Any]]:
    """A hint without `| None` and `Annotated`, and the constraints that it carried."""
    if get_origin(hint) in (Union, UnionType):
        options = [option for option in get_args(hint) if option is not NoneType]
        if len(options) == 1:
            return unwrapped(options[0])
        return Literal[tuple(value for option in options for value in get_args(option))], []
    if get_origin(hint) is Annotated:
        bare, constraints = unwrapped(hint.__origin__)
        return bare, [*constraints, *hint.__metadata__]
    return hint, []


def item_hint(bare: Any) -> Any:
    """What a list holds, or None for anything else."""
    return get_args(bare)[0] if get_origin(bare) in (list, Sequence) else None


def schema_of(hint: Any) -> Schema:
    bare, constraints = unwrapped(hint)
    schema: Schema
    if get_origin(bare) is Literal:
        schema = {"type": "string", "enum": list(get_args(bare))}
    elif item := item_hint(bare):
        schema = {"type": "array", "items": schema_of(item)}
    elif isinstance(bare, type) and is_dataclass(bare):
        schema = object_schema(parameters_of(bare))
    elif get_origin(bare) is dict:
        schema = {"type": "object"}
    else:
        schema = {"type": _SCALARS[bare]}
    # Lower bounds are checked but not listed: nobody asks for minus one note.
    for constraint in constraints:
        match constraint:
            case Le(le=most):
                schema["maximum"] = most
            case MaxLen(max_length=most) if schema["type"] == "array":
                schema["maxItems"] = most
            case Predicate(func=test) if test is is_day:
                schema["format"] = "date"
            case Ge() | MinLen() | MaxLen():
                pass
            case _:
                raise TypeError(f"No schema for the constraint {constraint!r}")
    return schema


def object_schema(parameters: Iterable[Parameter]) -> Schema:
    properties, required = {}, []
    for parameter in parameters:
        described = properties[parameter.public_name] = schema_of(parameter.hint)
        if parameter.default is REQUIRED:
            required.append(parameter.public_name)
        elif parameter.default:
            described["default"] = parameter.default
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})
