"""Gives each line of source its share of a build's assembly."""

from __future__ import annotations

from collections.abc import Mapping

from genxpy.analysis.source.location import is_header
from genxpy.diagnostics import Location
from genxpy.toolchain import ocloc
from genxpy.toolchain.assembly import LineCost, line_costs

HEADERS = Location("(the compiler's headers)")


def costs_by_line(
    build: ocloc.Build, places: Mapping[Location, int]
) -> dict[str, dict[Location, LineCost]]:
    """For each kernel. `places` is what `build_module` filled."""
    numbered = {n: HEADERS if is_header(place.file) else place for place, n in places.items()}
    kernels: dict[str, dict[Location, LineCost]] = {}
    for name, assembly in ocloc.assemblies(build.dumps).items():
        costs = kernels[name] = {}
        for number, cost in line_costs(assembly).items():
            place = numbered.get(number, Location())
            costs[place] = costs.get(place, LineCost()).plus(cost)
    return kernels
