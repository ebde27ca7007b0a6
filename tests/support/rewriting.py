"""Runs passes on text, and holds the output to what every pass must keep."""

import re
import shutil
import subprocess

import genxpy
from tests.support.places import llvm_parse


def rewritten(text, pipeline, **options):
    """The output, once LLVM has accepted it and a second run has left it as it is."""
    module = genxpy.parse(text)
    genxpy.run_passes(module, pipeline, **options)
    after = str(module)
    llvm_parse(after).verify()
    if after != text and shutil.which("llvm-as-14") and (complaint := llvm_14_complaint(after)):
        assert llvm_14_complaint(text), complaint
    again = genxpy.parse(after)
    genxpy.run_passes(again, pipeline, **options)
    assert str(again) == after
    return after


def llvm_14_complaint(text):
    done = subprocess.run(
        ["llvm-as-14", "-disable-output"], input=text, capture_output=True, encoding="utf-8"
    )
    return done.stderr if done.returncode else ""


def body(text, name="f"):
    """The labels and instructions of a function, without comments, joined by semicolons."""
    inside = re.search(rf"^define [^\n]*@{name}\(.*?\{{\n(.*?)^\}}", text, re.M | re.S)[1]
    lines = [line.partition(";")[0].strip() for line in inside.splitlines()]
    return "; ".join(filter(None, lines))


def define(signature, statements, rest=""):
    """A module from `i32 @f(i32 %x)` and statements that are joined by semicolons."""
    lines = [s if s.endswith(":") else f"  {s}" for s in " ".join(statements.split()).split("; ")]
    return f"define {signature} {{\n" + "\n".join(lines) + f"\n}}\n{rest}\n"
