"""Launches small kernels as `exec` does, with no program round them."""

import numpy as np

from genxpy.native.choice import engine_for
from genxpy.runtime.engine import Launch, LocalBytes
from genxpy.runtime.errors import ExecutionError
from genxpy.runtime.grid import Grid
from genxpy.runtime.memory import Kind, Segment
from genxpy.runtime.ordering.sites import leading_group
from genxpy.runtime.sanitizer import Span
from genxpy.runtime.watch import Watch, known_sanitizers
from tests.interpreter.kernels import module

ENGINES = ("interpreter", "native")
IDS = """
%ids = call <3 x i32> @llvm.genx.local.id.v3i32()
%id = extractelement <3 x i32> %ids, i32 0
%group = call i32 @llvm.genx.group.id.x()
"""
_PREFIXES = iter(range(1 << 30))


def kernel(parameters, body, rest=""):
    """A comment `; NAME` names a line, as `Gpu.found` gives it."""
    return module(parameters, IDS + body, rest=rest, attributes="dllexport spir_kernel ")


def when(value, number, body):
    """The body, for the threads in which `value` is `number`."""
    n = next(_PREFIXES)
    return f"""
    %is{n} = icmp eq i32 {value}, {number}
    br i1 %is{n}, label %then{n}, label %end{n}
    then{n}:
    {body}
    br label %end{n}
    end{n}:
    """


def until_set(name, load):
    """A loop that ends when `load` gives `%NAME` a value other than 0."""
    return f"""
    br label %{name}.loop
    {name}.loop:
    {load}
    %{name}.zero = icmp eq i32 %{name}, 0
    br i1 %{name}.zero, label %{name}.loop, label %{name}.set
    {name}.set:
    """


def _word(given):
    return getattr(given, "base", given).to_bytes(8, "little", signed=True)


class Gpu:
    def __init__(self, engine):
        self._engine, self.memory, self.errors = engine, [], []
        self.watch = Watch(known_sanitizers(kernel("", "").host).values(), self._add)
        self._made = 0

    def _add(self, error):
        if error not in self.errors:
            self.errors.append(error)

    def allocate(self, values, kind="shared"):
        self._made += 1
        data = np.array(values, np.int32 if isinstance(values, list) else None).view(np.uint8)
        segment = Segment(f"{kind} allocation {self._made}", Kind.BUFFER, self._made << 32, data)
        self.memory.append(segment)
        for sanitizer in self.watch.sanitizers:
            sanitizer.on_allocate(segment, kind)
        return segment

    def free(self, segment):
        self.memory.remove(segment)
        for sanitizer in self.watch.sanitizers:
            sanitizer.on_free(segment)

    def copy(self, target, source, size, to=0, at=0):
        """`None` is the host's own memory."""
        self.watch.copy(target and Span(target, to, size), source and Span(source, at, size))

    def launch(self, parsed, *arguments, groups=1, local=1, shuffle=None):
        function, grid = parsed.function("f"), Grid.of(groups, local)
        given = [a if isinstance(a, LocalBytes) else _word(a) for a in arguments]
        launch = Launch(given, grid, list(self.memory), shuffle=shuffle)
        launch.first_group = leading_group(function)
        launch.events, launch.listen = self.watch.events, self.watch.listen
        try:
            with self.watch.launch(function, grid, parsed.catalogue.target("pvc"), given):
                engine_for(parsed, self._engine).prepare(function).launch(launch)
        except ExecutionError as error:
            self._add(error)
        return self.found()

    def found(self):
        """Each finding as `RULE at NAME`, with its severity if that is not `error`."""
        return [
            f"{d.rule} at {d.excerpt.partition('; ')[2]}"
            + f" ({d.severity})" * (d.severity != "error")
            for d in (error.diagnostic for error in self.errors)
        ]

    def mentioned(self, index=0):
        """For each further place of a finding: what it is, and the name of its line."""
        error, places = self.errors[index], {}
        for note in error.diagnostic.notes:
            what, _, place = note.partition(" is at ")
            if place:
                line = int(place.split(",")[0].split(":")[1])
                places[what] = error.op.module.source_line(line).partition("; ")[2]
        return places
