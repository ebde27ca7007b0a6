"""`default`: the pipeline that runs when none is named."""

from __future__ import annotations

from genxpy.framework import Pass
from genxpy.framework.passes.order import END
from genxpy.framework.running.passes import joining
from genxpy.ir import Module

_PASSES = ("canonicalize", "cse", "collapse-regions{once}", "dead-lanes", "dce")
# Real files settle in under ten. Only a plugin's pattern that undoes a pass's work gets here.
_MOST_ROUNDS = 100


class Default(Pass):
    """Run canonicalize, cse, collapse-regions, dead-lanes and dce until nothing changes."""

    name = "default"

    def run(self, module: Module) -> None:
        guests = joining(_PASSES, module)  # each runs once, since it need not settle as ours do
        self._settle(module, guests)
        version = module.version
        self.run_pipeline(module, guests[END])
        if module.version != version:
            self._settle(module, {})

    def _settle(self, module: Module, guests: dict[str, list[str]]) -> None:
        settled: dict[str, int] = {}  # the version of the module that each pass left unchanged
        for _ in range(_MOST_ROUNDS):
            for name in _PASSES:
                self.run_pipeline(module, guests.pop(name, ()))
                before = module.version
                if settled.get(name) == before:
                    return
                self.run_pipeline(module, name)
                if module.version == before:
                    settled[name] = before
        self.warn(module, f"the passes still changed the module after {_MOST_ROUNDS} rounds")
