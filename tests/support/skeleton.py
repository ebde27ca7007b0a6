"""The control flow of a structured function as SPIR-V, for `spirv-val` to judge."""

import subprocess

from genxpy.analysis import structure
from tests.support.places import tool

_HEAD = """
OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 0
%type = OpTypeFunction %void
%flag = OpUndef %bool
%case = OpUndef %int
"""


def skeleton(function, prefix):
    tree = structure(function)
    name = {block: f"%{prefix}_{index}" for index, block in enumerate(tree.order)}
    lines, ends = [f"%{prefix} = OpFunction %void None %type"], []
    for block in tree.order:
        lines.append(f"{name[block]} = OpLabel")
        if construct := tree.construct(block):
            merge = name.get(construct.merge, f"{name[block]}_never")
            ends += [] if construct.merge else [f"{merge} = OpLabel", "OpUnreachable"]
            if construct.kind == "loop":
                lines.append(f"OpLoopMerge {merge} {name[construct.continue_target]} None")
            else:
                lines.append(f"OpSelectionMerge {merge} None")
        targets = [name[target] for target in block.terminator.targets]
        if block.terminator.opcode == "switch":
            cases = " ".join(f"{index} {target}" for index, target in enumerate(targets[1:]))
            lines.append(f"OpSwitch %case {targets[0]} {cases}")
        else:
            opcode = ("OpReturn", "OpBranch", "OpBranchConditional %flag")[len(targets)]
            lines.append(" ".join([opcode, *targets]))
    return "\n".join([*lines, *ends, "OpFunctionEnd", ""])


def complaint(functions):
    """What `spirv-val` has against their skeletons; empty if nothing."""
    text = _HEAD + "".join(skeleton(f, f"f{index}") for index, f in enumerate(functions))
    assemble = [tool("spirv-as"), "--target-env", "spv1.4", "-o", "-", "-"]
    binary = subprocess.run(assemble, input=text.encode(), capture_output=True, check=True).stdout
    verdict = subprocess.run([tool("spirv-val"), "-"], input=binary, capture_output=True)
    return verdict.stderr.decode() if verdict.returncode else ""
