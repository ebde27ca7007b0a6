"""Runs Intel's tests of the six passes, and prints how many pass LLVM's FileCheck.

    python tests/intel.py FOLDER

FOLDER holds `.ll` files of IGC's VectorCompiler/test. Each runs by its first RUN line.
"""

import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import genxpy

PASSES = {
    "CMABILegacy": "vc-abi",
    "GenXTranslateIntrinsics": "vc-translate-intrinsics",
    "GenXPrologEpilogInsertion": "vc-prolog-epilog",
    "GenXCloneIndirectFunctions": "vc-clone-indirect",
    "GenXSLMResolution": "vc-slm",
    "GenXLowerJmpTableSwitch": "vc-jump-tables",
}
OPTIONS = {
    "vc-max-cmabi-byval-size": "max-byval-size",
    "vc-arg-reg-size": "arg-reg-size",
    "vc-ret-reg-size": "ret-reg-size",
}
FILECHECK = next(
    filter(None, map(shutil.which, ["FileCheck-22", "FileCheck-14", "FileCheck"])), None
)


def find(folder):
    """The pass, the path and the first RUN line of each test."""
    for path in sorted(Path(folder).rglob("*.ll")):
        lines = "\n".join(re.findall(r"RUN:(.*)", path.read_text("utf-8", "replace")))
        line = lines.replace("\\\n", " ").partition("\n")[0]
        names = [name for theirs, name in PASSES.items() if f"-{theirs} " in line]
        if names and "debugify" not in line:
            yield names[0], path, line


def complaint(name, path, line):
    """What FileCheck says, if the test fails."""
    command, _, checking = line.partition("|")
    flags = dict(word.lstrip("-").partition("=")[::2] for word in shlex.split(command))
    options = ",".join(f"{ours}={flags[flag]}" for flag, ours in OPTIONS.items() if flag in flags)
    pipeline = (f"{name}{{{options}}}" if options else name) + ",dce" * ("dce" in flags)
    module = genxpy.load(path, plugins=["genxpy_vc"])
    settings = {"target": flags.get("mcpu"), "features": flags.get("mattr")}
    genxpy.run_passes(module, pipeline, settings=settings)
    genxpy.verify(module)
    arguments = [word.replace("%s", str(path)) for word in shlex.split(checking)[1:]]
    done = subprocess.run(
        [FILECHECK, *arguments], input=str(module), capture_output=True, text=True
    )
    return done.stderr if done.returncode else None


if __name__ == "__main__":
    total, passed = Counter(), Counter()
    for name, path, line in find(sys.argv[1]):
        try:
            problem = complaint(name, path, line)
        except genxpy.GenxpyError as error:
            problem = str(error)
        total[name] += 1
        passed[name] += not problem
        if problem:
            print(f"FAILED {path}\n{problem}", file=sys.stderr)
    for name in PASSES.values():
        print(f"{name}: {passed[name]} of {total[name]}")
