"""`--print-changed`: a unified diff of what each pass changed."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Generator, Iterator

from genxpy.diagnostics import printable
from genxpy.framework import Run, hookimpl
from genxpy.ir import Module

_CONTEXT = 2
_Change = tuple[int, int, int, int]  # old[a:b] became new[c:d]


@hookimpl(wrapper=True, trylast=True)  # inside the checks, so that a faulty change is shown
def genxpy_run_pass(module: Module, run: Run) -> Generator[None, object, object]:
    if not run.settings.get("print_changed"):
        return (yield)
    if "changes" not in run.state:
        run.state["changes"] = (module.version, _lines(module))
    elif len(run.active) > 1:
        _print_change(module, run, run.active[-2])
    version = module.version
    result = yield
    _print_change(module, run, run.active[-1])
    if module.version == version:
        run.print(f"; {run.active[-1]}: no change")
    return result


def _lines(module: Module) -> list[str]:
    return module.to_text(keep_numbers=True).replace("\r\n", "\n").removesuffix("\n").split("\n")


def _print_change(module: Module, run: Run, name: str) -> None:
    version, old = run.state["changes"]
    if version != module.version:
        new = _lines(module)
        run.state["changes"] = (module.version, new)
        if rows := list(unified(old, new)):
            head = [f"--- before {name}", f"+++ after {name}"]
            run.print("\n".join(map(printable, [*head, *rows])))


def unified(old: list[str], new: list[str]) -> Iterator[str]:
    """The hunks of a diff. difflib would take quadratic time on a big module."""
    hunks: list[list[_Change]] = []
    for change in _changes(old, new):
        if not hunks or change[0] - hunks[-1][-1][1] > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(change)
    for hunk in hunks:
        before, after = min(_CONTEXT, hunk[0][0]), min(_CONTEXT, len(old) - hunk[-1][1])
        at, end = hunk[0][0] - before, hunk[-1][1] + after
        yield f"@@ -{_span(at, end)} +{_span(hunk[0][2] - before, hunk[-1][3] + after)} @@"
        for a, b, c, d in hunk:
            yield from (f" {line}" for line in old[at:a])
            yield from (f"-{line}" for line in old[a:b])
            yield from (f"+{line}" for line in new[c:d])
            at = b
        yield from (f" {line}" for line in old[at:end])


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _changes(old: list[str], new: list[str]) -> Iterator[_Change]:
    """Patience diff: lines that occur once on each side anchor it, and the gaps are done alike."""
    pending = [(0, len(old), 0, len(new))]
    while pending:
        a, b, c, d = pending.pop()
        while a < b and c < d and old[a] == new[c]:
            a, c = a + 1, c + 1
        while a < b and c < d and old[b - 1] == new[d - 1]:
            b, d = b - 1, d - 1
        if a < b and c < d and (anchors := _anchors(old[a:b], new[c:d])):
            for i, j in anchors:
                pending.append((a + i + 1, b, c + j + 1, d))
                b, d = a + i, c + j
            pending.append((a, b, c, d))
        elif a < b or c < d:
            yield a, b, c, d


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run of such lines that keeps its order, last first."""
    in_old, in_new = Counter(old), Counter(new)
    where = {line: j for j, line in enumerate(new) if in_new[line] == 1 and in_old[line] == 1}
    tops: list[int] = []
    links: dict[int, tuple[int, int]] = {}
    for i, line in enumerate(old):
        if (j := where.get(line)) is not None:
            pile = bisect_left(tops, j)
            links[j] = (i, tops[pile - 1] if pile else -1)
            tops[pile : pile + 1] = [j]
    anchors, last = [], tops[-1] if tops else -1
    while last >= 0:
        anchors.append((links[last][0], last))
        last = links[last][1]
    return anchors
