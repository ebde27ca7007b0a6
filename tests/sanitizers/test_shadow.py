"""Shadow memory against a search that compares every pair of accesses, on random logs."""

from random import Random

import numpy as np
import pytest

from genxpy.runtime.events import ROW, Event
from genxpy.runtime.grid import Grid
from genxpy.runtime.ordering.conflicts import Conflicts
from genxpy.runtime.sanitizer import Launched
from tests.sanitizers.device import kernel

BODY = """
load i8, ptr %p
store i8 1, ptr %p
call void @llvm.genx.barrier()
fence seq_cst
%old = atomicrmw add ptr %p, i32 1 monotonic
"""
READ, WRITE, BARRIER, FENCE, TICKET = range(5)
FLAGS = 1 << 40


def random_log(random, groups, threads, has_flags):
    """Its rows, and each access with the set of those that happen before it."""
    rows, accesses, flags = [], [], {}
    known = {(g, t): set() for g in range(groups) for t in range(threads)}
    left = dict.fromkeys(range(groups), 10)
    rounds = dict.fromkeys(left, 0)

    def add(kind, site, who, address=0, size=0, local=False, count=1, pitch=0, data=0):
        rows.append((kind, local, 0, site, *who, size, count, pitch, data, address))

    while left:
        group = random.choice(list(left)[: random.choice((1, 1, 3))])
        who, action = (group, random.randrange(threads)), random.random()
        if action < 0.25:
            joined = set().union(*[known[group, t] for t in range(threads)])
            for kind in (Event.SIGNAL, Event.WAIT):
                for t in range(threads):
                    add(kind, BARRIER, (group, t), -1, data=rounds[group])
                    known[group, t] = set(joined)
            rounds[group] += 1
        elif action < 0.6 and has_flags:
            flag = random.randrange(2)
            add(Event.FENCE, FENCE, who)
            add(Event.ATOMIC_WRITE, TICKET, who, FLAGS + 4 * flag, 4)
            add(Event.FENCE, FENCE, who)
            known[who] |= flags.get(flag, set())
            flags[flag] = set(known[who])
        else:
            site, local = int(random.random() < 0.2), random.random() < 0.3
            address, size = 4070 + random.randrange(60), random.choice((1, 2, 4, 9))
            count = random.choice((1, 1, 2))
            add(Event(site), site, who, address, size, local, count, 30)
            cells = {address + 30 * row + i for row in range(count) for i in range(size)}
            touched = {(group if local else None, cell) for cell in cells}
            accesses.append((len(rows), site, touched, set(known[who])))
            known[who].add(len(rows))
        left[group] -= 1
        if not left[group]:
            add(Event.GROUP_END, 0, who)
            del left[group]
    return np.array(rows, ROW), accesses


def first_race(accesses):
    """The number of rows up to it."""
    for index, (number, site, touched, before) in enumerate(accesses):
        for other, other_site, other_touched, _ in accesses[:index]:
            if WRITE in (site, other_site) and touched & other_touched and other not in before:
                return number
    return None


@pytest.mark.parametrize(("is_compiled", "seeds"), [(False, range(300)), (True, range(300, 1200))])
def test_the_first_conflict_is_the_first_unordered_pair(monkeypatch, is_compiled, seeds):
    monkeypatch.setattr(Conflicts, "_cost", 1 << 60 if is_compiled else -1 << 60)
    kernels = [kernel("ptr %p", BODY + use).function("f") for use in ("", "add i32 %old, 1")]
    races = 0
    for seed in seeds:
        random = Random(seed)
        groups, threads, has_flags = random.randint(1, 4), random.randint(1, 3), seed % 2
        rows, accesses = random_log(random, groups, threads, has_flags)
        launch = Launched(kernels[has_flags], Grid.of(groups, threads), None, frozenset())
        launch.sites, launch.data = list(launch.kernel.instructions)[3:], np.ones(64, np.uint8)
        conflicts, end = Conflicts(launch), first_race(accesses)
        assert not list(conflicts.among(rows[: end and end - 1])), seed
        if end:
            races += 1
            assert list(conflicts.among(rows[end - 1 : end])), seed
            list(conflicts.among(rows[end:]))
    assert 0.2 < races / len(seeds) < 0.8


def test_reads_of_many_groups_leave_no_more_entries_than_those_of_one(monkeypatch):
    monkeypatch.setattr(Conflicts, "_cost", 1 << 60)
    launch = Launched(kernel("ptr %p", BODY).function("f"), Grid.of(2000, 4), None, frozenset())
    launch.sites = list(launch.kernel.instructions)[3:]
    one = [(Event.READ, 0, 0, READ, 0, t, 64, 1, 0, 0, 64 * i) for t in range(4) for i in range(8)]
    for kind in (Event.SIGNAL, Event.WAIT):
        one += [(kind, 0, 0, BARRIER, 0, t, 0, 0, 0, 0, -1) for t in range(4)]
    one.append((Event.GROUP_END, *[0] * 10))
    rows = np.tile(np.array(one, ROW), 2000)
    rows["group"] = np.arange(len(rows)) // len(one)
    conflicts = Conflicts(launch)
    assert not list(conflicts.among(rows))
    assert conflicts._shadow.entries <= 32 and len(conflicts._shadow.previous) < 1000
