"""Writes docs/reference.md from the docstrings of the public names.

A name's description is its docstring, or the string under its assignment. A member without either
takes that of the member that it overrides, or the sentence of its class's docstring that names it.
"""

import ast
import importlib
import inspect
import re
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

from genxpy import ir
from genxpy.framework import Visitor, hookspecs
from genxpy.framework.visitors.hierarchy import INSTRUCTION_HOOKS

PAGE = Path(__file__).parents[1] / "docs/reference.md"
MODULES = (
    *("genxpy", "genxpy.diagnostics", "genxpy.ir", "genxpy.genx", "genxpy.analysis"),
    "genxpy.transforms",
    *("genxpy.semantics", "genxpy.framework", "genxpy.testing", "genxpy.formats", "genxpy.spirv"),
    *("genxpy.execution.check", "genxpy.testing.checks", "genxpy.testing.generate"),
)
_HEAD = """# API reference

Every public name, with its docstring. `python tools/write_reference.py` writes this page.
[The Python API](python-api.md) is the introduction. A class also has the members of its bases.
"""
_VISITED = {hook: f"Any `ir.{cls.__name__}`." for cls, hook in INSTRUCTION_HOOKS.items()}


def signature(function):
    """Names, kinds and plain defaults. Annotations are no part of a call."""
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        plain = isinstance(parameter.default, (int, float, str, tuple, type(None)))
        default = parameter.default if plain or parameter.default is parameter.empty else ...
        parameters.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def public_names():
    """Each public object, by its dotted name."""
    modules = map(importlib.import_module, MODULES)
    return {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "").startswith("genxpy")


def is_method(member):
    return inspect.isroutine(member) and callable(member)  # a cached property is not callable


def member_names(cls, exported):
    """What it defines, and what it inherits from classes that are not exported themselves."""
    bases = [base for base in cls.__mro__[1:] if base in exported]
    names = {name for base in cls.__mro__ if is_ours(base) for name in vars(base)}
    return sorted(n for n in names if n[0] != "_" and not any(hasattr(b, n) for b in bases))


@cache
def _docstrings(module_name):
    """Those of a module's assignments, classes and attributes: `X`, `Class`, `Class.x`."""
    found = {}

    def gather(body, prefix):
        for node, after in pairwise([*body, None]):
            if isinstance(node, ast.ClassDef):
                found[node.name] = ast.get_docstring(node)
                gather(node.body, f"{node.name}.")
            elif isinstance(node, ast.FunctionDef) and node.name in ("__init__", "__new__"):
                gather(node.body, prefix)
            elif isinstance(node, (ast.Assign, ast.AnnAssign)) and isinstance(after, ast.Expr):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                name = getattr(target, "id", None) or getattr(target, "attr", "")
                if isinstance(after.value, ast.Constant) and isinstance(after.value.value, str):
                    found[prefix + name] = inspect.cleandoc(after.value.value)

    gather(ast.parse(Path(sys.modules[module_name].__file__).read_bytes()).body, "")
    return found


def _describe(name, thing):
    if inspect.isclass(thing):
        return _docstrings(thing.__module__).get(thing.__name__)
    if inspect.isroutine(thing):
        return inspect.getdoc(thing)
    if isinstance(thing, (ir.Type, ir.Constant)):
        return f"The {'type' if isinstance(thing, ir.Type) else 'constant'} `{thing}`."
    loaded = [(key, m) for key, m in list(sys.modules.items()) if key.startswith("genxpy.")]
    homes = sorted(key for key, module in loaded if vars(module).get(name) is thing)
    # Parsing is slow, so only a file that assigns the name is parsed.
    assigns = re.compile(rf"^{name}\b", re.MULTILINE)
    homes = [h for h in homes if assigns.search(Path(sys.modules[h].__file__).read_text("utf-8"))]
    return next(filter(None, (_docstrings(home).get(name) for home in homes)), None)


def _describe_member(cls, name):
    for base in filter(is_ours, cls.__mro__):
        written, member = _docstrings(base.__module__), vars(base).get(name)
        code = getattr(member, "fget", None) or getattr(member, "func", member)
        own = inspect.getdoc(code) if inspect.isroutine(code) else None
        if text := own or written.get(f"{base.__name__}.{name}"):
            return text
        for sentence in re.split(r"(?<=\.)\s+(?=[A-Z`])", written.get(base.__name__) or ""):
            if f"`{name}`" in sentence:
                return sentence
    return _VISITED.get(name) if cls is Visitor else None


def _members(cls, exported):
    """Pairs of a spelling and a description. Members that share a sentence share a row."""
    own = f"{cls.__name__}."
    attributes = [
        key.removeprefix(own) for key in _docstrings(cls.__module__) if key.startswith(own)
    ]
    fields = [*getattr(cls, "_fields", ()), *getattr(cls, "__dataclass_fields__", ())]
    rows = {}
    for name in dict.fromkeys([*fields, *sorted([*attributes, *member_names(cls, exported)])]):
        if name[0] != "_":
            member, text = getattr(cls, name, None), _describe_member(cls, name)
            call = signature(member) if is_method(member) else ""
            spelling = name + re.sub(r"^\(self(, /)?(, )?", "(", call)
            rows.setdefault(text or spelling, ([], text))[0].append(f"`{spelling}`")
    return [(", ".join(spellings), text) for spellings, text in rows.values()]


def _table(rows):
    cells = [[" ".join((cell or "").split()).replace("|", "\\|") for cell in row] for row in rows]
    lines = ["| Name | Description |", "|---|---|", *(f"| {a} | {b} |" for a, b in cells)]
    return ["\n".join(lines)] if rows else []


def _class(name, cls, exported):
    base = next((base for base in cls.__mro__[1:] if base in exported), None)
    rows = _members(cls, exported)
    summary, _, rest = (_describe(name, cls) or "").partition("\n\n")
    for _, text in rows:  # a sentence that is in the table need not stand above it too
        rest = re.sub(rf"(?:^|(?<=\s)){re.escape(text)}\s?", "", rest) if text else rest
    parts = [f"### {name}", summary, rest.strip(), base and f"A kind of `{base.__name__}`."]
    return [*filter(None, parts), *_table(rows)]


def _row(name, thing):
    call = signature(thing) if inspect.isroutine(thing) else ""
    return f"`{name}{call}`", _describe(name, thing)


def page():
    names = public_names()
    exported = {thing for thing in names.values() if inspect.isclass(thing)}
    # A name that several modules export is described in the first of them after `genxpy` itself.
    homes = {}
    for dotted in sorted(names, key=lambda dotted: dotted.count(".") == 1):
        module, _, name = dotted.rpartition(".")
        homes.setdefault((name, id(names[dotted])), module)
    parts = [_HEAD.rstrip()]
    for module in map(sys.modules.get, MODULES):
        parts += [f"## {module.__name__}", inspect.getdoc(module).partition("\n\n")[0]]
        rows, classes, borrowed = [], [], {}
        for name in module.__all__:
            thing = getattr(module, name)
            if (home := homes[name, id(thing)]) != module.__name__:
                borrowed.setdefault(home, []).append(f"`{name}`")
            elif inspect.isclass(thing):
                classes += _class(name, thing, exported)
            else:
                rows.append(_row(name, thing))
        for home, those in borrowed.items():
            rows.append((", ".join(those), f"As in [{home}](#{home.replace('.', '')})."))
        parts += [*_table(rows), *classes]
    hooks = [_row(name, hook) for name, hook in vars(hookspecs).items() if name[:7] == "genxpy_"]
    parts += ["## Hooks", inspect.getdoc(hookspecs), *_table(hooks)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
