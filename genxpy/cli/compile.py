"""Build kernels with Intel's compiler (ocloc), and print what each costs.

examples:
  genxpy compile kernel.ll --device pvc
  genxpy compile kernel.ll -p default                     before and after, side by side
  genxpy compile old.ll new.spv                           likewise
  genxpy compile kernel.ll --tune -o best.spv             the cheapest of several pipelines
  genxpy compile kernel.cpp --by-line                     what each line costs
  genxpy compile kernel.cpp -o kernel.bin --dumps dump/
"""

from __future__ import annotations

import argparse
import os
import sys

from genxpy import files
from genxpy.analysis.source.demangle import demangle
from genxpy.analysis.source.text import source_text
from genxpy.batch.failures import failure_of
from genxpy.cli.inputs import add_input_options, cxxflags_of, plugins_of
from genxpy.cli.many_files import job_count
from genxpy.cli.outputs import check_outputs
from genxpy.diagnostics import Diagnostic, GenxpyError, Location
from genxpy.files.building import build_module, choose_device
from genxpy.files.line_costs import costs_by_line
from genxpy.formats.builtin import LITTLE_ENDIAN_SPIRV
from genxpy.framework import PassError, run_passes
from genxpy.framework.running.passes import build_passes
from genxpy.ir import Module
from genxpy.toolchain.ocloc import Build, find_ocloc
from genxpy.view.costs import cost_table, line_table
from genxpy.view.terminal import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="FILE", help="see `genxpy list formats`; - is stdin")
    add("--device", metavar="D", help="ocloc's device, or a target (default: the module's own)")
    add("-p", "--passes", action="append", metavar="A,B", help="also build after these passes")
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="write the device binary; the IR to a .ll, .bc or .spv",
    )
    add("--tune", action="store_true", help="try several pipelines, and keep the cheapest result")
    add("--tune-seconds", type=float, default=60.0, metavar="N", help="for its search (60)")
    add("-j", "--jobs", type=job_count, default="auto", metavar="N", help="its builds at a time")
    add("--by-line", action="store_true", help="also print the cost of each line of source")
    add("--dumps", metavar="DIR", help="keep ocloc's dumps here")
    add("--large-grf", action="store_true", help="use the large register file")
    add("--options", default="", metavar="TEXT", help="more build options, as --options=-g")
    add("--timeout", type=float, default=600.0, metavar="SECONDS", help="for each build (600)")
    add_input_options(parser)


def main(args: argparse.Namespace) -> int:
    pipeline = ",".join(args.passes or ())
    if pipeline:
        build_passes(pipeline, plugins_of(args))
    paired = len(args.paths) == 2 and not pipeline and not args.tune
    if args.output and len(args.paths) > 1 + paired:
        raise GenxpyError("-o takes one result, but there are several inputs")
    for flag, seconds in ("--timeout", args.timeout), ("--tune-seconds", args.tune_seconds):
        if not 0 < seconds <= 1e6:
            raise GenxpyError(f"{flag} takes a number of seconds above 0")
    is_module = _writes_module(args)
    check_outputs(args, args.output, inputs=[] if is_module else args.paths, is_module=is_module)
    find_ocloc()
    jobs = [args.paths] if paired else [[path] for path in args.paths]
    status = 0
    for number, paths in enumerate(jobs, 1):
        try:
            status = max(status, _job(paths, pipeline, args, str(number) if len(jobs) > 1 else ""))
        except GenxpyError as error:
            if len(jobs) == 1:
                raise
            failure = failure_of(error)
            show(failure.text, sys.stderr)
            status = max(status, failure.status)
    return status


def _writes_module(args: argparse.Namespace) -> bool:
    format = plugins_of(args).formats.named_by(args.output or "")
    return bool(format and format.write)


def _job(paths: list[str], pipeline: str, args: argparse.Namespace, subfolder: str) -> int:
    """Build one file, or one pair."""
    loaded = [_load(path, args) for path in paths]
    module = loaded[0][0]
    device = _device(args.device, [module for module, _ in loaded])
    said: set[object] = set()
    # Both sides of a comparison take the same road to ocloc, so only the passes show in it.
    by_line: list[list[str]] = []
    builds = [
        _build(m, None if pipeline else spirv, device, args, said, by_line) for m, spirv in loaded
    ]
    title = " -> ".join(paths)
    if pipeline:
        run_passes(module, pipeline, settings={"target": module.catalogue.find_target(device)})
        try:
            files.verify(module)
        except GenxpyError as error:
            message = f"pipeline '{pipeline}' left the module invalid: {error.message}"
            raise PassError(message, error.diagnostic.location, error.diagnostic.excerpt) from error
        builds.append(_build(module, None, device, args, said, by_line))
        title += f", before and after {pipeline},"
    result, as_read, notes = loaded[-1][0], None, []
    if args.tune and not builds[-1].failure:
        from genxpy.files.tuning import tune

        tuned = tune(module, builds[-1], device, _options(args), args.tune_seconds, args.jobs)
        result, notes = tuned.module, tuned.notes
        as_read = loaded[0][1] if result is module and not pipeline else None
        if args.by_line:
            _build(result, None, device, args, said, by_line)
        builds[1:], by_line[1:] = [tuned.build], by_line[-1:]
        title = f"{paths[0]}, before and after {pipeline}{' and ' * bool(pipeline)}tuning,"
    if args.dumps:
        for side, build in zip(
            ("before", "after") if len(builds) > 1 else ("",), builds, strict=True
        ):
            _keep_dumps(build, os.path.join(args.dumps, subfolder, side))
    if any(build.kernels and not build.failure for build in builds):
        sides = [{} if build.failure else build.kernels for build in builds]
        show(cost_table(f"{title} on {device}", sides), sys.stdout)
    for note in notes:
        show(f"  {note}", sys.stdout)
    for side, tables in zip(("before: ", "after: ") if builds[1:] else ("",), by_line, strict=True):
        for table in tables:
            show(f"\n{side}{table}", sys.stdout)
    if any(build.failure for build in builds):
        return 1
    if as_read and (args.output or "").endswith(".spv"):  # our writer's version may cost more
        files.write_atomically(args.output, as_read)
    elif _writes_module(args):
        files.save(result, args.output)
        _tell(result, [], said)
    elif args.output:
        files.write_atomically(args.output, builds[-1].binary)
    return 0


def _load(path: str, args: argparse.Namespace) -> tuple[Module, bytes | None]:
    data = files.read_bytes(path)
    name = "<stdin>" if path == "-" else path
    module = files.load_bytes(data, name, plugins=plugins_of(args), cxxflags=cxxflags_of(args))
    files.verify(module)
    return module, data if data.startswith(LITTLE_ENDIAN_SPIRV) else None


def _device(name: str | None, modules: list[Module]) -> str:
    if name is None:
        return choose_device(modules)
    target = modules[0].catalogue.find_target(name)
    return (
        target.devices[0]
        if target and target.devices and name.lower() == target.name.lower()
        else name
    )


def _options(args: argparse.Namespace) -> str:
    return f"{args.options}{' -doubleGRF' * args.large_grf}"


def _build(
    module: Module,
    spirv: bytes | None,
    device: str,
    args: argparse.Namespace,
    said: set[object],
    by_line: list[list[str]],
) -> Build:
    places: dict[Location, int] | None = {} if args.by_line else None
    given = None if args.by_line else spirv
    build, messages = build_module(module, device, _options(args), args.timeout, given, places)
    _tell(module, messages, said)
    by_line.append(_line_tables(module, build, places) if places and not build.failure else [])
    return build


def _line_tables(module: Module, build: Build, places: dict[Location, int]) -> list[str]:
    def text_of(place: Location) -> str | None:
        return module.source_line(place.line) if place.file == module.path else source_text(place)

    has_source = any(place.file not in (module.path, None) for place in places)
    kind = "by line of source" if has_source else "by line of IR, since it has no debug info"
    return [
        line_table(f"{demangle(kernel)}, {kind}", costs, text_of)
        for kernel, costs in costs_by_line(build, places).items()
    ]


def _tell(module: Module, messages: list[Diagnostic], said: set[object]) -> None:
    """Show each error, and all else once. Passes change a list of hints, but not what it means."""
    for message in [*module.warnings, *messages]:
        gist = message.message.partition(":")[0] if message.severity == "note" else message
        if gist not in said or message.severity == "error":
            show(str(message), sys.stderr)
        said.add(gist)
    module.warnings.clear()


def _keep_dumps(build: Build, folder: str) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise GenxpyError(f"cannot make this folder: {error.strerror}", Location(folder)) from None
    for name, content in build.dumps.items():
        files.write_atomically(os.path.join(folder, name), content)
