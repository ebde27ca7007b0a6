"""The options of a pass or rule: its annotated class attributes, and how text becomes a value."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from enum import Enum
from pathlib import Path
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin, get_type_hints

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.framework.blame import explained
from genxpy.genx import Catalogue, Target

_T = TypeVar("_T")
_Convert = Callable[[str, Catalogue], Any]
_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}
REQUIRED: Any = object()


class Kind(NamedTuple):
    """A type that an option can have."""

    description: str
    convert: _Convert


class Option(NamedTuple):
    name: str
    kind: Kind
    default: Any

    @property
    def spelling(self) -> str:
        return self.name.replace("_", "-")


def _integer(text: str, _: Catalogue) -> int:
    return int(text, 10 if text.lstrip("+-").isdigit() else 0)


_KINDS: dict[object, Kind] = {
    bool: Kind("true or false", lambda text, _: _TRUTH[text.lower()]),
    int: Kind("an integer", _integer),
    float: Kind("a number", lambda text, _: float(text)),
    str: Kind("text", lambda text, _: text),
    Path: Kind("a path", lambda text, _: Path(text)),
    Target: Kind("a target", lambda text, catalogue: catalogue.target(text)),
}


def _choice(choices: Mapping[str, object]) -> Kind:
    return Kind(f"one of {', '.join(choices)}", lambda text, _: choices[text])


def _kind(annotation: Any) -> Kind | None:
    """`None` for a type that text cannot give: such an attribute is state, not an option."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return _choice({str(value): value for value in arguments})
    if origin in (Union, UnionType):
        others = [argument for argument in arguments if argument is not NoneType]
        return _kind(others[0]) if len(others) == 1 else None
    if (origin is list and arguments) or (origin is tuple and arguments[1:] == (...,)):
        item = _kind(arguments[0])
        return item and _sequence(origin, item)
    if origin is not None or not isinstance(annotation, type):
        return None
    if issubclass(annotation, Enum):
        return _choice({m.value if isinstance(m.value, str) else m.name: m for m in annotation})
    return _KINDS.get(annotation)


def _sequence(container: Any, item: Kind) -> Kind:
    def convert(text: str, catalogue: Catalogue) -> Any:
        return container(item.convert(part.strip(), catalogue) for part in text.split(",") if part)

    return Kind(f"a quoted list with commas, each {item.description}", convert)


def options_of(cls: type) -> dict[str, Option]:
    """By attribute name. `name`, a `ClassVar` and an attribute that starts with `_` are none."""
    found = {}
    for base in reversed(cls.__mro__):
        for name, annotation in getattr(base, "__annotations__", {}).items():
            if name == "name" or name.startswith("_"):
                continue
            resolved = _resolve(annotation, base)
            default = getattr(cls, name, REQUIRED)
            # A bare `seen: list[int]` declares state that the pass sets up itself.
            is_state = default is REQUIRED and get_origin(resolved) in (list, tuple)
            if (kind := _kind(resolved)) and not is_state:
                found[name] = Option(name, kind, default)
    return found


def _resolve(annotation: object, cls: type) -> object:
    names = {"Target": Target, **getattr(sys.modules.get(cls.__module__), "__dict__", {})}
    try:
        return get_type_hints(SimpleNamespace(__annotations__={"it": annotation}), names)["it"]
    except (NameError, TypeError, AttributeError, SyntaxError):
        return None  # a ClassVar, or a name that is imported only for the type checker


def find_option(cls: type, key: str, who: str) -> Option:
    options = options_of(cls)
    if found := options.get(key.replace("-", "_")):
        return found
    known = [option.spelling for option in options.values()]
    note = f"its options: {', '.join(known)}" if known else "it takes no options"
    raise GenxpyError(f"{who} has no option '{key}'{did_you_mean(key, known)}", notes=[note])


def instantiate(
    cls: type[_T], given: Mapping[str, str | None], catalogue: Catalogue, who: str
) -> _T:
    """A new instance, with options given as text. `None` is a bare flag, and means true."""
    values = {}
    for key, text in given.items():
        option = find_option(cls, key, who)
        try:
            if text is None and option.kind is not _KINDS[bool]:
                raise ValueError
            values[option.name] = option.kind.convert("true" if text is None else text, catalogue)
        except (ValueError, KeyError):
            got = f"write {key}=VALUE" if text is None else f"not '{text}'"
            raise GenxpyError(
                f"option '{key}' of {who} takes {option.kind.description}, {got}"
            ) from None
    missing = [
        option
        for option in options_of(cls).values()
        if option.default is REQUIRED and option.name not in values
    ]
    if hasattr(cls, "__dataclass_fields__"):
        _require(missing, who)
        return cls(**values)
    # The options are set before `__init__`, which may read them, and after, so that they hold.
    instance = cls.__new__(cls)
    vars(instance).update(values)
    try:
        instance.__init__()  # type: ignore[misc]
    except GenxpyError:
        raise
    except Exception as error:
        explained(error, who, None)
        raise
    vars(instance).update(values)
    _require([option for option in missing if not hasattr(instance, option.name)], who)
    return instance


def _require(missing: list[Option], who: str) -> None:
    if missing:
        raise GenxpyError(
            f"{who} needs the option '{missing[0].spelling}', {missing[0].kind.description}",
            notes=["an annotated attribute with no default is a required option"],
        )


class Configurable:
    """What passes and rules share: a name, and options that the constructor takes."""

    name: str = ""
    """What a pipeline or `--select` calls it. A class without one of its own is not registered."""

    def __init__(self, **options: Any) -> None:
        for key, value in options.items():
            setattr(self, find_option(type(self), key, type(self).__name__).name, value)


def name_of(item: Configurable) -> str:
    return item.name or type(item).__name__


def summary_of(item: object) -> str:
    """The first line of its own docstring."""
    return (item.__doc__ or "").strip().partition("\n")[0]


def lacks_target(item: Configurable) -> bool:
    """Whether it has an option of its own for the target, and that was not given."""
    option = options_of(type(item)).get("target")
    return bool(option and option.kind is _KINDS[Target] and getattr(item, option.name) is None)
