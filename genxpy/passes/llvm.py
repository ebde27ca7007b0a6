"""`llvm`: runs LLVM's own optimization pipeline."""

from __future__ import annotations

import re
from typing import Literal

from genxpy.framework import Pass
from genxpy.ir import Call, Module

_TARGETING = "target-cpu|target-features|tune-cpu"
_NOT_CODE = r'"[^"]*"|;[^\n]*'
# What LLVM's passes and printer may bring into a file, and the first version that reads each.
_SPELLINGS = (
    ("poison", 12, r"poison"),
    ("opaque pointers", 15, r"ptr"),
    ("nocallback", 15, r"nocallback"),
    ("memory(...)", 16, r"memory(?=\()"),
    ("nofpclass", 17, r"nofpclass"),
    ("new instruction flags", 18, r"disjoint|nneg"),
    ("splat", 18, r"splat(?= ?\()"),
    ("debug records", 19, r"#dbg_\w+"),
    ("range(...)", 19, r"range(?=\()"),
    ("new instruction flags", 19, r"trunc n[us]w|nusw|inbounds nuw|getelementptr nuw"),
    ("initializes(...)", 19, r"initializes(?=\()"),
    ("samesign", 20, r"samesign"),
    ("captures(...)", 21, r"captures(?=\()"),
    ("new attributes", 22, r"target_mem\d|nocreateundeforpoison"),
)


class LLVM(Pass):
    """Run LLVM's standard pipeline, for its inlining and unrolling. The output is LLVM's newest."""

    name = "llvm"
    level: Literal[0, 1, 2, 3] = 2
    """As in -O0 to -O3."""

    def run(self, module: Module) -> None:
        from genxpy import libllvm as native
        from genxpy.formats import text as reader

        self._warn_of_conventions(module)
        before = module.to_text()
        # The host's cost model aborts on a GPU's name, so the names are hidden from it.
        hidden = re.sub(rf'"({_TARGETING})"(?=\s*=)', r'"genxpy.\1"', before)
        after = re.sub(rf'"genxpy\.({_TARGETING})"=', r'"\1"=', native.optimize(hidden, self.level))
        module.take_over(reader.parse(after, module.path, module.host))
        needed = max((version for _, version in _spellings(before)), default=0)
        if newer := [found for found in _spellings(after) if found[1] > needed]:
            names = ", ".join(dict.fromkeys(name for name, _ in newer))
            self.warn(
                module,
                f"LLVM changed the file's dialect: it now has {names}, and needs LLVM "
                f"{newer[-1][1]} or later; for an older compiler, write SPIR-V with -o FILE.spv",
            )

    def _warn_of_conventions(self, module: Module) -> None:
        """IGC lets these calls through, but to LLVM they are undefined behaviour."""
        for function in module.definitions:
            for call in function.users:
                if not isinstance(call, Call) or call.callee is not function:
                    continue
                if call.detail.convention != function.convention:
                    self.warn(
                        call,
                        f"this call and {function.label} differ in calling convention, so LLVM "
                        "may take the call for unreachable; give both the same one",
                    )


def _spellings(text: str) -> list[tuple[str, int]]:
    code = re.sub(_NOT_CODE, "", text)
    return [
        (name, version)
        for name, version, words in _SPELLINGS
        if re.search(rf"(?<![-\w.$%@!])(?:{words})(?![-\w.$])", code)
    ]
