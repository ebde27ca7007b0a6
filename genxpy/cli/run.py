"""Execute a kernel or a function on the CPU, under a sanitizer.

An ARGUMENT is a number (7, -1, 0x10, 2.5, undef), a vector or struct ([1,2,3,4]), or a buffer:
  data.npy          read from a NumPy file, which is left as it is; see --output
  float32:64        64 zeros; float32:8x16 has two dimensions
  int32:[1,2,3]     these values
A struct may hold buffers of the first two forms: {in.npy,int32:64,7}.
"""

from __future__ import annotations

import argparse
import os
import sys
from typing import Any

from genxpy.analysis.source.text import in_source
from genxpy.cli.inputs import add_input_options, load_input
from genxpy.cli.outputs import check_outputs
from genxpy.diagnostics import GenxpyError, Location, printable
from genxpy.ir import VOID, Function, Instruction
from genxpy.view.terminal import counted, show

_SHOWN = 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE")
    add("arguments", nargs="*", metavar="ARGUMENT", help="one for each parameter")
    add(
        "-k", "--kernel", "--function", metavar="NAME",
        help="what to run, by its name or a part of it; by default the only kernel",
    )  # fmt: skip
    add("--groups", type=_sizes, metavar="X[,Y[,Z]]", help="work-groups (default 1)")
    add("--local", type=_sizes, metavar="X[,Y[,Z]]", help="threads in each (default 1)")
    add(
        "--launch", metavar="JSON",
        help="take all of the above from a file, and compare the buffers with those it expects",
    )  # fmt: skip
    add("--trace", action="store_true", help="print each instruction's lanes on stderr")
    add(
        "--sanitize", action="append", metavar="A,B",
        help="run just these checks, all or none, and stop at a finding; by default most warn",
    )  # fmt: skip
    add("--shuffle", type=int, metavar="SEED", help="run groups and threads in another order")
    add(
        "--engine", choices=("interpreter", "native"),
        help="native compiles the kernel first, which pays for a long run (default: interpreter)",
    )  # fmt: skip
    add("--max-steps", type=_positive, metavar="N", help="stop a thread after N instructions")
    add("-o", "--output", metavar="DIR", help="save each buffer there afterwards, as argN.npy")
    add_input_options(parser)


def main(args: argparse.Namespace) -> int:
    from genxpy.interpreter import ExecutionError
    from genxpy.launching import launch
    from genxpy.runtime.argument_words import files_in, parse_argument
    from genxpy.runtime.arguments import explicit_parameters
    from genxpy.runtime.entries import choose_function
    from genxpy.runtime.expectations import difference
    from genxpy.runtime.launch_files import Launch, read_launch
    from genxpy.runtime.names import named

    module, words = load_input(args.file, args), list(args.arguments)
    if args.launch and words:
        raise GenxpyError("give either arguments or --launch, not both")
    if words and not args.kernel and isinstance(module.symbol(words[0].lstrip("@")), Function):
        args.kernel = words.pop(0)
    given = read_launch(args.launch) if args.launch else Launch(list(map(parse_argument, words)))
    function = choose_function(module, args.kernel or given.kernel, "--kernel")
    buffers = given.buffers()
    outputs = _outputs(args, buffers, [*given.files, *(f for w in words for f in files_in(w))])
    before = {i: buffer.tobytes() for i, buffer in buffers.items()}
    sizes = (args.groups or given.groups, args.local or given.local)
    try:
        trace = _Trace() if args.trace else None
        result = launch(
            function,
            given.arguments,
            *sizes,
            args.max_steps,
            trace,
            memory=given.memory,
            offset=given.offset,
            sanitize=args.sanitize,
            shuffle=args.shuffle,
            notes=True,
            engine=args.engine,
        )
    except ExecutionError as error:
        show(str(in_source(error.diagnostic)), sys.stderr)
        return 1
    if function.return_type is not VOID:
        print(_spell(result))
    names = [*map(named, explicit_parameters(function, len(given.arguments))), "memory"]
    labels = {i: ".".join(map(str, (names[i[0]], *i[1:]))) for i in buffers}
    changed = {i: buffer for i, buffer in buffers.items() if buffer.tobytes() != before[i]}
    for i, buffer in changed.items():
        print(printable(f"{labels[i]} = {_spell_buffer(buffer)}"))
    if args.output:
        _save(outputs, args.output)
    summary = f"ran {_name(function)}; {len(changed)} of {counted(len(buffers), 'buffer')} changed"
    if wrong := difference((labels[i], buffers[i], wanted) for i, wanted in given.expected.items()):
        show(str(GenxpyError(wrong[0], Location(args.launch), notes=wrong[1:])), sys.stderr)
        return 1
    show(printable(summary + ", as expected" * bool(given.expected)), sys.stderr)
    return 0


def _outputs(
    args: argparse.Namespace, buffers: dict[tuple[int, ...], Any], inputs: list[str]
) -> dict[str, Any]:
    """The buffers by the paths that `--output` gives them."""
    paths = [f"arg{'.'.join(map(str, place))}.npy" for place in buffers]
    paths = [os.path.join(args.output or "", path) for path in paths]
    if args.output and os.path.isdir(args.output):
        check_outputs(args, *paths, inputs=[args.file, *inputs])
    elif args.output and os.path.exists(args.output):
        raise GenxpyError("--output takes a folder, and this is a file", Location(args.output))
    return dict(zip(paths, buffers.values(), strict=True))


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text)):
        raise argparse.ArgumentTypeError(f"'{text}' is no positive number")
    return int(text)


def _sizes(text: str) -> tuple[int, ...]:
    return tuple(map(_positive, text.replace("x", ",").split(",")))


def _name(function: Function) -> str:
    from genxpy.analysis.source.demangle import demangle

    plain = demangle(function.name or "")
    return function.label if plain in (function.name, "") else plain


def _spell(value: Any) -> str:
    if isinstance(value, (list, tuple)):
        members = ", ".join(map(_spell, value))
        return f"[{members}]" if isinstance(value, list) else f"{{{members}}}"
    return "undef" if value is None else str(value)


def _spell_buffer(buffer: Any) -> str:
    values = ", ".join(map(str, buffer.ravel()[:_SHOWN]))
    more = f", ... ({buffer.size} in all; see --output)" if buffer.size > _SHOWN else ""
    return f"[{values}{more}]"


def _save(buffers: dict[str, Any], folder: str) -> None:
    import io
    from pathlib import Path

    import numpy as np

    from genxpy.files import write_atomically

    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GenxpyError(f"cannot make the folder: {error.strerror}", Location(folder)) from None
    for path, buffer in buffers.items():
        np.save(data := io.BytesIO(), buffer)
        write_atomically(path, data.getvalue())


class _Trace:
    """One line an instruction, under a heading each time another thread takes over."""

    def __init__(self) -> None:
        self._thread = ""

    def __call__(self, thread: str, op: Instruction, result: Any) -> None:
        from genxpy.runtime.names import named

        if thread != self._thread:
            self._thread = thread
            print(f"{thread}:", file=sys.stderr)
        callee = getattr(op, "callee_name", "")
        intrinsic = getattr(op, "intrinsic", None)
        name = intrinsic.short_name if intrinsic else f"call @{callee}" if callee else op.opcode
        text = name if op.type is VOID else f"{named(op)} = {name} {_spell(result)}"
        print(printable(f"{op.line or '':>5} | {text}"), file=sys.stderr)
