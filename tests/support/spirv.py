"""Khronos's tools as judges of SPIR-V, and the round trip through it."""

import json
import re
import struct
import subprocess

import numpy as np

import genxpy
from genxpy.formats.spirv import read_spirv, write_spirv
from tests.support.places import ROOT, tool

DATA = ROOT / "tests" / "formats" / "spirv" / "data"


def call(program, *arguments, stdin):
    done = subprocess.run([tool(program), *arguments], input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[:2000]
    return done.stdout


def disassemble(data):
    return call("spirv-dis", "--no-indent", "-", stdin=data).decode()


def assemble(text):
    return call("spirv-as", "--target-env", "spv1.4", "-o", "-", "-", stdin=text.encode())


def translated_back(data, folder):
    """The IR that Khronos's translator, with which Intel's compiler reads SPIR-V, makes of it."""
    (folder / "k.spv").write_bytes(data)
    bitcode = call("llvm-spirv-14", "-r", folder / "k.spv", "-o", "-", stdin=b"")
    return call("llvm-dis-14", stdin=bitcode).decode()


def written(text):
    """The disassembly of what the writer makes of LLVM text."""
    return disassemble(write_spirv(genxpy.parse(text)))


def read(data):
    module = read_spirv(data, "k.spv")
    genxpy.verify(module)
    return module


def round_trip(module):
    return read(write_spirv(module))


def swapped(data):
    count = len(data) // 4
    return struct.pack(f">{count}I", *struct.unpack(f"<{count}I", data))


def validate_skeleton(data):
    """Keep only the control flow, and have `spirv-val` judge it under the rules of shaders."""
    lines = ["OpCapability Shader", "OpCapability Linkage", "OpMemoryModel Logical GLSL450"]
    lines += ["%void = OpTypeVoid", "%bool = OpTypeBool", "%int = OpTypeInt 32 0"]
    lines += ["%type = OpTypeFunction %void", "%flag = OpUndef %bool", "%case = OpUndef %int"]
    text = call("spirv-dis", "--no-indent", "--raw-id", "-", stdin=data).decode()
    for name, body in re.findall(r"^(%\d+) = OpFunction (.*?)^OpFunctionEnd", text, re.M | re.S):
        flow = re.findall(
            r"^(?:%\d+ = OpLabel|Op(?:Branch|Switch|Return|Unreachable|\w+Merge).*)$", body, re.M
        )
        if flow:
            lines += [f"{name} = OpFunction %void None %type", *flow, "OpFunctionEnd"]
    skeleton = "\n".join(lines)
    skeleton = re.sub(r"OpBranchConditional %\d+", "OpBranchConditional %flag", skeleton)
    skeleton = re.sub(r"OpSwitch %\d+", "OpSwitch %case", skeleton)
    call("spirv-val", "-", stdin=assemble(re.sub(r"OpReturnValue %\d+", "OpReturn", skeleton)))


def assert_gives_expected_output(module, case_path):
    case = json.loads(case_path.read_text("utf-8"))

    def array(entry):
        return np.array(entry["values"], entry["dtype"]) if isinstance(entry, dict) else entry

    arguments = [array(entry) for entry in case["args"]]
    grid = {key: case[key] for key in ("groups", "local") if key in case}
    genxpy.execute(module, case.get("kernel", "k"), *arguments, **grid)
    for argument, after in zip(arguments, case["after"], strict=True):
        if after is not None:
            values = after["values"] if isinstance(after, dict) else after
            assert argument.tolist() == np.array(values, argument.dtype).tolist()
