"""Builds driver.c on first use, and says how a program finds it."""

from __future__ import annotations

import hashlib
import os
import platform
import shlex
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from genxpy.diagnostics import GenxpyError, Location
from genxpy.files import write_atomically
from genxpy.toolchain.cache import cache_folder
from genxpy.toolchain.process import run

_SOURCE = Path(__file__).with_name("driver.c")
_COMPILERS = ("cc", "gcc", "clang", "icx", "icpx")
_FLAGS = ("-x", "c", "-O1", "-shared", "-fPIC", "-pthread", "-Wl,-z,nodelete")


def driver_environment(socket_name: str) -> dict[str, str]:
    """The variables that make this driver a program's only one."""
    library = _built()
    return {
        **_runtime_path(),
        "GENXPY_DEVICE": socket_name,
        "OCL_ICD_VENDORS": str(library.parent),
        "OCL_ICD_FILENAMES": "",  # oneAPI's setvars.sh names the CPU's driver here
        "ONEAPI_DEVICE_SELECTOR": "opencl:gpu",
        "SYCL_CACHE_PERSISTENT": "0",  # it would ask for machine code
    }


def _runtime_path() -> dict[str, str]:
    """icpx does not tell a program where SYCL's runtime is, so that comes last on its path."""
    folders = [*filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))]
    if not (icpx := shutil.which("icpx")) or any(any(Path(f).glob("libsycl.so*")) for f in folders):
        return {}
    return {"LD_LIBRARY_PATH": ":".join([*folders, str(Path(icpx).resolve().parents[1] / "lib")])}


def _built() -> Path:
    digest = hashlib.sha256(_SOURCE.read_bytes() + str(platform.libc_ver()).encode()).hexdigest()
    cache = cache_folder()
    library = cache / f"driver-{platform.machine()}-{digest[:16]}" / "libgenxpy.so"
    entry, line = library.with_name("genxpy.icd"), os.fsencode(library) + b"\n"
    try:
        if not library.exists():
            library.parent.mkdir(parents=True, exist_ok=True)
            _compile(library)
        if not entry.exists() or entry.read_bytes() != line:  # a CI job may restore it elsewhere
            write_atomically(entry, line)
    except OSError as error:
        way_out = "set XDG_CACHE_HOME to a folder that you can write"
        message = f"cannot keep the driver here: {error.strerror}"
        raise GenxpyError(message, Location(str(cache)), notes=[way_out]) from None
    return library


def _compile(library: Path) -> None:
    """Several runs may do this at once."""
    compiler = shlex.split(os.environ.get("CC", "")) or [*filter(shutil.which, _COMPILERS)][:1]
    if not compiler:
        way_out = f"put one of {', '.join(_COMPILERS)} on the PATH, or set CC"
        raise GenxpyError(
            "exec builds a small driver once, and needs a C compiler", notes=[way_out]
        )
    with TemporaryDirectory(dir=library.parent) as folder:
        built = Path(folder, library.name)
        finished = run([*compiler, *_FLAGS, str(_SOURCE), "-o", str(built)])
        if finished.status:
            notes = finished.errors.splitlines()[:20]
            raise GenxpyError(f"{compiler[0]} cannot build the driver", notes=notes)
        built.replace(library)
