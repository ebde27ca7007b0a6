"""`default`: the pipeline that runs when none is named."""

from __future__ import annotations

from genxpy.diagnostics import GenxpyError, did_you_mean
from genxpy.framework import Pass
from genxpy.framework.passes.order import END
from genxpy.framework.running.passes import joining
from genxpy.ir import Module

_CLEAN_UP = ("canonicalize", "cse", "collapse-regions{once}", "dead-lanes", "dce")
FOR_GEN_CODE = (
    "promote-arrays",
    "vectorize-loops",
    "unroll-moves",
    "regroup-moves",
    "keep-tiles",
    "align-loads",
    "step-addresses",
    "narrow-integers",
    "shorten-arithmetic",
    "shield-indices",  # last, since it hides a counter's range from the others too
)
# Real files settle in under ten. Only a plugin's pattern that undoes a pass's work gets here.
_MOST_ROUNDS = 100


class Default(Pass):
    """Clean up, and take work out of the Gen code, until nothing changes."""

    name = "default"
    without: tuple[str, ...] = ()
    """The passes to leave out."""

    def run(self, module: Module) -> None:
        known = [step.partition("{")[0] for step in (*_CLEAN_UP, *FOR_GEN_CODE)]
        for name in set(self.without).difference(known):
            raise GenxpyError(f"'{name}' is no pass of default{did_you_mean(name, known)}")
        # A plugin's pass runs once, since it need not settle as ours do.
        guests = joining((*_CLEAN_UP, *FOR_GEN_CODE), module)
        self._settle(module, guests)
        version = module.version
        self.run_pipeline(module, guests[END])
        if module.version != version:
            self._settle(module, {})

    def _settle(self, module: Module, guests: dict[str, list[str]]) -> None:
        settled: dict[str, int] = {}  # the version of the module that each pass left unchanged

        def is_settled(name: str) -> bool:
            self.run_pipeline(module, guests.pop(name, ()))
            before = module.version
            if settled.get(name) != before and name.partition("{")[0] not in self.without:
                self.run_pipeline(module, name)
            settled[name] = before
            return module.version == before

        for _ in range(_MOST_ROUNDS):
            is_clean = [is_settled(name) for name in _CLEAN_UP]
            # Each of these expects clean code, so the first that changes any starts a new round.
            is_done = all(is_clean) and all(map(is_settled, FOR_GEN_CODE))
            if is_done and set(settled.values()) == {module.version}:
                return
        self.warn(module, f"the passes still changed the module after {_MOST_ROUNDS} rounds")
