"""LLVM itself, through llvmlite: its verifier, its bitcode, its passes and its JIT.

LLVM ends the process on some inputs, so where the system can fork, it works in a child.
"""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from typing import Any

from genxpy.diagnostics import GenxpyError, Location

_PARSE_ERROR = re.compile(r"^<string>:(\d+):(\d+): error: (.*)", re.MULTILINE)
_QUICK_PASSES = ("always_inliner", "sroa", "simplify_cfg", "instruction_combine", "simplify_cfg")
_libraries: list[Any] = []
_numbers = count()


class Refusal(GenxpyError):
    """LLVM refused its input. A line is one of the text that it was given, and no file is named.

    A verifier's refusal has no line; its notes are the instructions that LLVM quoted.
    """


def verify_text(text: str) -> None:
    def verify() -> bytes:
        _parse(text).verify()
        return b""

    _apart(verify)


def bitcode_to_text(data: bytes) -> str:
    """The module in the dialect of llvmlite's LLVM."""
    llvm = _llvm()
    return _apart(lambda: _print(llvm.parse_bitcode(data, llvm.create_context()))).decode()


def text_to_bitcode(text: str) -> bytes:
    return _apart(lambda: bytes(_parse(text).as_bitcode()))


def link(texts: Sequence[str]) -> str:
    """One module of several. It is in the dialect of llvmlite's LLVM."""

    def run() -> bytes:
        context = _llvm().create_context()
        whole, *others = [_parse(text, context) for text in texts]
        for other in others:
            whole.link_in(other)
        return _print(whole)

    return _apart(run).decode()


def optimize(text: str, level: int) -> str:
    """Run LLVM's standard pipeline, tuned for the host: llvmlite has no GenX target."""

    def run() -> bytes:
        llvm, module = _llvm(), _parse(text)
        module.verify()
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_default_triple().create_target_machine()
        tuning = llvm.create_pipeline_tuning_options(speed_level=level)
        # A GenX thread runs whole vectors already, and the host's vector width means nothing to it.
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = False
        tuning.loop_unrolling = level > 0
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
        return _print(module)

    return _apart(run).decode()


def machine_code(text: str, optimized: bool, is_scalar: bool = False) -> bytes:
    """An object file for this CPU. Scalar code also needs LLVM to inline and to vectorize."""

    def run() -> bytes:
        llvm, module = _llvm(), _parse(text)
        triple, cpu, features = _host()
        # Unoptimized code gains nothing from the features, and LLVM 22 aborts on it with AVX-512.
        chosen = {"cpu": cpu, "features": features, "opt": 2} if optimized else {"opt": 0}
        target = llvm.Target.from_triple(triple)
        machine = target.create_target_machine(reloc="pic", codemodel="small", jit=True, **chosen)
        module.triple, module.data_layout = triple, str(machine.target_data)
        module.verify()
        if optimized and is_scalar:
            tuning = llvm.create_pipeline_tuning_options(speed_level=2)
            tuning.loop_vectorization, tuning.loop_unrolling = True, False
            builder = llvm.create_pass_builder(machine, tuning)
            builder.getModulePassManager().run(module, builder)
        elif optimized:
            passes = llvm.create_new_module_pass_manager()
            for name in _QUICK_PASSES:
                getattr(passes, f"add_{name}_pass")()
            tuning = llvm.create_pipeline_tuning_options(speed_level=1)
            passes.run(module, llvm.create_pass_builder(machine, tuning))
        return bytes(machine.emit_object(module))

    _host()
    return _apart(run)


def link_into_process(code: bytes, imports: Mapping[str, int], names: list[str]) -> dict[str, int]:
    """Load an object file for good, and give the addresses of `names` in it."""
    builder = _llvm().JITLibraryBuilder().add_object_img(code).add_current_process()
    for name, address in imports.items():
        builder.import_symbol(name, address)
    for name in names:
        builder.export_symbol(name)
    try:
        _libraries.append(builder.link(_jit(), f"library{next(_numbers)}"))
    except RuntimeError as error:
        raise Refusal(str(error)) from None
    return {name: _libraries[-1][name] for name in names}


def host_description() -> str:
    """All that `machine_code` depends on, besides its arguments."""
    return f"{_llvm().llvm_version_info} {_host()}"


def host_converts_halves() -> bool:
    """If not, LLVM would call a library that the process may lack."""
    triple, _, features = _host()
    return "+f16c" in features or triple.startswith(("aarch64", "arm64"))


@cache
def _host() -> tuple[str, str, str]:
    """The triple, the CPU and its features. `GENXPY_CPU=generic` asks for none of the last."""
    llvm = _llvm()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    if os.environ.get("GENXPY_CPU") != "generic":
        with suppress(RuntimeError):  # on a system where LLVM cannot tell
            features = llvm.get_host_cpu_features().flatten()
            return llvm.get_process_triple(), llvm.get_host_cpu_name(), features
    return llvm.get_process_triple(), "", ""


@cache
def _jit() -> Any:
    _host()
    return _llvm().create_lljit_compiler(use_jit_link=True, suppress_errors=True)


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    # Without this, invalid IR that has a "Debug Info Version" flag is a fatal error.
    llvm.set_option("", "-disable-auto-upgrade-debug-info")
    return llvm


def _parse(text: str, context: Any = None) -> Any:
    if not text.isascii():  # llvmlite takes UTF-8 only; one `?` a stray byte keeps strings' lengths
        text = text.encode("utf-8", "replace").decode()
    # Named types leak between modules that share a context.
    return _llvm().parse_assembly(text, context or _llvm().create_context())


def _print(module: Any) -> bytes:
    return re.sub(
        r"\A; ModuleID = .*\n(source_filename = \"<string>\"\n)?", "", str(module)
    ).encode()


def _attempt(work: Callable[[], bytes]) -> bytes:
    """`+` and the result, or `-` and LLVM's complaint."""
    try:
        return b"+" + work()
    except RuntimeError as error:
        return b"-" + str(error).encode("utf-8", "replace")
    except UnicodeDecodeError as error:  # the complaint quoted bytes that are not UTF-8
        return b"-" + bytes(error.object)


def _apart(work: Callable[[], bytes]) -> bytes:
    _llvm()
    reply = _in_child(work) if hasattr(os, "fork") else _attempt(work)
    if reply[:1] == b"+":
        return reply[1:]
    complaint = reply[1:].decode("utf-8", "replace").strip()
    if found := _PARSE_ERROR.search(complaint):
        raise Refusal(found[3], Location(None, int(found[1]), int(found[2])))
    first, *rest = complaint.removeprefix("LLVM bitcode parsing error\n").split("\n")
    raise Refusal(first or "LLVM crashed on this input", notes=rest[:4])


def _in_child(work: Callable[[], bytes]) -> bytes:
    # With llvmlite's lock held, no other thread is inside LLVM, so the child can't inherit a lock
    # of it that nobody will release. That is the danger of which Python warns.
    with _llvm().ffi.lib._lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        read_end, write_end = os.pipe()
        if child := os.fork():
            os.close(write_end)
    if child == 0:
        status = 1
        try:
            import faulthandler

            faulthandler.disable()
            os.close(read_end)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            with open(write_end, "wb") as pipe:
                pipe.write(_attempt(work))
            status = 0
        finally:
            os._exit(status)
    try:
        with open(read_end, "rb") as source:
            reply = source.read()
    except BaseException:
        os.kill(child, 9)
        raise
    finally:
        status = os.waitpid(child, 0)[1]
    return reply if status == 0 else b"-"
