"""Writes a planned function as a list of calls, which can stop at a barrier and go on later.

All values lie in the thread's memory. So to stop, a function only notes where it is, and gives 1.
"""

from __future__ import annotations

from genxpy.analysis.cfg.order import reverse_postorder
from genxpy.ir import (
    VOID,
    Alloca,
    Block,
    Branch,
    Call,
    Constant,
    Function,
    Instruction,
    Phi,
    Return,
    Switch,
    Type,
    Value,
)
from genxpy.native.code.bits import Code
from genxpy.native.code.statements import (
    Routine,
    jump,
    label,
    leave,
    load,
    parameter,
    parameters,
    routine,
    start,
    store,
    switch,
    when,
    word,
)
from genxpy.native.code.writer import write
from genxpy.native.constants import packed
from genxpy.native.log import decided_by
from genxpy.native.operations.ids import built_in
from genxpy.native.operations.pointers import copy_bytes, undefine
from genxpy.native.operations.regions import copy_members
from genxpy.native.operations.step import Then
from genxpy.native.program import BUILT_IN, Program
from genxpy.native.slots import Form, Slot
from genxpy.native.state import Request, Run, Thread, ask
from genxpy.runtime.errors import NoModel
from genxpy.runtime.events import Use
from genxpy.runtime.values import scalar


def entry_of(program: Program) -> Routine:
    """`entry(thread, is_new)` runs a thread for one turn, and gives 0 once it has returned."""
    written: dict[Function, Routine] = {}
    for function in program.functions:
        describe = _Writer(program, function, written).describe
        written[function] = Routine(write("function", describe, is_shared=False))

    def enter() -> None:
        thread, is_new = parameters(2)
        kernel, forms, offset = program.kernel, program.forms, program.image
        planned = program.functions[kernel]
        with when(is_new):
            store(thread + planned.resume, 0)
            for variable, (form, at) in program.built_ins.items():
                built_in(variable.label.removeprefix(BUILT_IN), None, form)(thread, 0, thread + at)
            for owned in program.variables.values():
                first = Run(Thread(thread).run).constants + owned.constant
                copy_members((owned.form,))(thread, 0, thread + owned.offset, first)
            for argument in kernel.arguments:
                target = thread + planned.frame.offsets[argument]
                copy_members(forms.of(argument.type))(thread, 0, target, thread + offset)
                offset += forms.total(argument.type)
        leave(written[kernel](thread))

    return Routine(write("entry", enter, is_shared=False))


class _Writer:
    def __init__(self, program: Program, function: Function, written: dict[Function, Routine]):
        self.program, self.function, self.written = program, function, written
        self.planned, self.forms = program.functions[function], program.forms
        self.order = {block: n for n, block in enumerate(reverse_postorder(function))}
        self.resumes: dict[int, str] = {}

    def describe(self) -> None:
        self.thread = Thread(parameter())
        self.base, self.constants = self.thread.address, Run(self.thread.run).constants
        self.labels = {block: label() for block in self.order}
        jump(dispatch := label())
        for block, name in self.labels.items():
            start(name)
            ops = [op for op in block if op in self.program.sites and not isinstance(op, Phi)]
            self.thread.steps += len(ops)
            for op in ops[:-1]:
                self._run(op)
            self._end(ops[-1])
        start(dispatch)
        switch(
            load(self.base + self.planned.resume), self.labels[self.function.entry], self.resumes
        )

    def _address(self, value: Value) -> Code:
        value = self.planned.frame.root(value)
        if isinstance(value, Constant):
            return self.constants + self.program.pool.offset(value)
        if value not in self.planned.frame.offsets:
            raise NoModel(f"{value.label} is used before it is computed")
        return self.base + self.planned.frame.offsets[value]

    def _offset(self, value: Value) -> int | None:
        return self.planned.frame.offsets.get(self.planned.frame.root(value))

    def _copy(self, type: Type, target: Code, source: Code) -> None:
        copy_members(self.forms.of(type))(0, 0, target, source)

    def _pause(self, resume: str) -> None:
        self.resumes[number := len(self.resumes) + 1] = resume
        store(self.base + self.planned.resume, number)
        leave(1)

    def _poll(self, op: Instruction, then: str) -> None:
        with when(self.thread.steps.above(self.thread.limit)):
            self.thread.site = self.program.sites[op]
            self._pause(then)

    def _run(self, op: Instruction) -> None:
        program, site = self.program, self.program.sites[op]
        if isinstance(op, Call) and op in program.callees:
            self._call(op, site)
            return
        if isinstance(op, Alloca):
            self._allocate(op, self._address(op))
        step = program.steps[op]
        if step.routine is None:
            return
        result = 0 if op.type is VOID else self._address(op)
        if step.updates and self._offset(step.updates) != self._offset(op):
            self._copy(op.type, word(result), self._address(step.updates))
        operands = map(self._address, step.operands)
        waits = step.routine(self.base, site, result, *operands, *step.numbers)
        if step.then:
            after = label()
            if Then.WAIT in step.then:
                with when(waits):
                    self._pause(after)
            if Then.POLL in step.then:
                self._poll(op, after)
            start(after)

    def _allocate(self, owner: Value, pointer: Code) -> None:
        owned = self.program.owned[owner]
        undefine(owned.form)(self.base + owned.offset)
        self._copy(owner.type, pointer, self.constants + owned.constant)

    def _call(self, op: Call, site: int) -> None:
        callees, after = self.program.callees[op], label()
        if op.callee in callees:
            self._call_one(op, site, callees[0])
            return
        address = self._decision(op.callee, site, Use.ADDRESS)
        for callee in callees:
            with when(address.equals(self._decision(callee, site, Use.ADDRESS))):
                self._call_one(op, site, callee)
                jump(after)
        ask(self.base, Request.BAD_CALLEE, site)
        leave(1)
        start(after)

    def _call_one(self, op: Call, site: int, callee: Function) -> None:
        planned, forms, pool = self.program.functions[callee], self.forms, self.program.pool
        store(self.base + planned.caller, site + 1)
        for formal, value in zip(callee.arguments, op.arguments, strict=False):
            target = self.base + planned.frame.offsets[formal]
            if (owned := self.program.owned.get(formal)) is None:
                self._copy(value.type, target, self._address(value))
                continue
            self._allocate(formal, target)
            pointer, length = forms.one(value), Form(64, 1, 1)
            size = pool.add((op, formal), packed(scalar(64, owned.form.size), (length,)))
            space = getattr(value.type, "address_space", 0)
            addresses = target, self._address(value), self.constants + size
            copy_bytes(pointer, pointer, length, 0, space, True)(self.base, site, 0, *addresses)
        store(self.base + planned.resume, 0)
        start(again := label())
        with when(self.written[callee](self.base)):
            self._pause(again)
        store(self.base + planned.caller, 0)
        if op.type is not VOID:
            self._copy(op.type, self._address(op), self.base + planned.result)

    def _decision(self, value: Value, site: int, use: Use) -> Code:
        form, address = self.forms.one(value), self._address(value)
        if form.width > 64:
            raise NoModel(f"the native engine cannot branch on {value.type}")
        if form.planes == 1:
            return word(Slot(form, address).bits())
        return _deciding(form, use)(self.base, site, address)

    def _end(self, op: Instruction) -> None:
        site = self.program.sites[op]
        if isinstance(op, Return):
            for value in op.operands:
                self._copy(value.type, self.base + self.planned.result, self._address(value))
            self.thread.site = site
            leave(0)
        elif isinstance(op, Branch) and op.condition is None:
            self._edge(op, op.targets[0])
        elif isinstance(op, Branch) and op.condition:
            with when(self._decision(op.condition, site, Use.BRANCH)):
                self._edge(op, op.targets[0])
            self._edge(op, op.targets[1])
        elif isinstance(op, Switch):
            edges = {target: label() for target in op.targets}
            cases = {value.unsigned: edges[target] for value, target in op.cases}
            switch(self._decision(op.condition, site, Use.BRANCH), edges[op.default], cases)
            for target, name in edges.items():
                start(name)
                self._edge(op, target)
        else:
            ask(self.base, Request.UNREACHABLE, site)
            leave(1)

    def _edge(self, op: Instruction, target: Block) -> None:
        self._pass_to_phis(op.block, target)
        if self.order[target] <= self.order[op.block]:
            self._poll(op, self.labels[target])
        jump(self.labels[target])

    def _pass_to_phis(self, source: Block, target: Block) -> None:
        """All at once: no place is written before it has been read."""
        moves: dict[int | None, tuple[Phi, int | None, Code]] = {}
        for phi in target.phis:
            value = next(value for value, block in phi.incoming if block is source)
            if self._offset(value) != self._offset(phi):
                moves[self._offset(phi)] = phi, self._offset(value), self._address(value)
        while moves:
            read = {offset for _, offset, _ in moves.values()}
            ready = [place for place in moves if place not in read]
            for phi, _, address in map(moves.pop, ready):
                self._copy(phi.type, self._address(phi), address)
            if not ready:
                place, (phi, _, address) = next(iter(moves.items()))
                self._copy(phi.type, spare := self.base + self.planned.spare, address)
                moves[place] = phi, None, spare


@routine
def _deciding(form: Form, use: Use) -> None:
    thread, site, address = parameters(3)
    leave(decided_by(thread, site, Slot(form, address), use))
