"""Chooses how each instruction runs: by its meaning, by its decoded view, or in the interpreter."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from genxpy.analysis.matrices import decode_dpas, is_dpas
from genxpy.analysis.memory.messages import decode, decoder_of
from genxpy.analysis.memory.operands import Numbers
from genxpy.analysis.memory.view import Message, plan_of
from genxpy.interpreter.models import Model, find_model
from genxpy.interpreter.models import pointers as pointer_models
from genxpy.interpreter.models.atomics import update_at_pointer
from genxpy.interpreter.models.ids import ASKED
from genxpy.interpreter.models.model import GENX, nothing
from genxpy.interpreter.models.plugins import PluginModels
from genxpy.interpreter.strict.device import Device
from genxpy.interpreter.strict.emulation import hardware_shifts
from genxpy.interpreter.strict.rounding import mode_dependent
from genxpy.ir import VOID, Call, Instruction, Load, PointerType, Store, Value, as_int
from genxpy.ir.values.types import LABEL, METADATA
from genxpy.native.code.statements import parameters, routine
from genxpy.native.operations import barriers, blocks, messages, pointers
from genxpy.native.operations.computing import compute
from genxpy.native.operations.dpas import multiply_add
from genxpy.native.operations.given import Given, message_step
from genxpy.native.operations.ids import built_in
from genxpy.native.operations.late import late_step
from genxpy.native.operations.regions import move_lanes
from genxpy.native.operations.step import Step, Then
from genxpy.native.slots import Forms
from genxpy.native.state import Request, ask
from genxpy.runtime.errors import NoModel, WrongOperands, require
from genxpy.semantics.float_modes import mode_of
from genxpy.semantics.rounding import in_mode
from genxpy.semantics.table import meaning, operation_name


def step_of(op: Instruction, forms: Forms, device: Device) -> Step:
    """For anything but a phi, an `alloca`, a terminator, and a call of a function with a body."""
    try:
        if device.override(op):
            return _overridden(op, forms)
        if step := move_lanes(op, forms):
            return step
        if found := meaning(op):
            return compute(op, found, forms)
        call = op if isinstance(op, Call) else None
        model = find_model(operation_name(op) if call else op.opcode, call)
        return _modelled(op, model, forms) if model else _delegated(op)
    except WrongOperands:
        return _delegated(op)


def _overridden(op: Instruction, forms: Forms) -> Step:
    """The hardware's shifts are compiled, and a float mode that is known in advance."""
    found, mode = meaning(op), mode_of(op)
    if found and (shift := hardware_shifts(op.module).get(op)):
        masked = found._replace(apply=lambda *lanes: shift(None, op, list(lanes)))  # type: ignore[arg-type]
        return compute(op, masked, forms, shift)
    require(op in mode_dependent(op.module) and mode.control is not None)
    require(not PluginModels(op.module).find(op))
    if (there := found and in_mode(op, found, mode)) is None:
        raise WrongOperands
    return compute(op, there, forms, mode)


def _modelled(op: Instruction, model: Model, forms: Forms) -> Step:
    if isinstance(op, (Load, PointerType, Store)):
        return pointers.plain(op, forms, "atomic" in op.flags, getattr(op, "value", None))
    record, name = op.operation, model.name
    if model.run is update_at_pointer:
        shapes = [form for value in (op, *inputs_of(op)) for form in forms.of(value.type)]
        require(all(form.lanes == 1 for form in shapes) and forms.one(op.operands[0]).width > 8)
    if not isinstance(op, Call) or (record and decoder_of(record)) or is_dpas(op):
        return decoded_step(op, forms, as_int) or _undecoded(op, model, forms)
    if model.run is nothing and op.type is VOID:
        return Step(None)
    if name in (GENX + "vload", GENX + "vstore"):
        return pointers.plain(op, forms, data=op.arguments[0] if op.type is VOID else None)
    if model.run is pointer_models.copy_bytes:
        padded = pointer_models.may_be_padded(forms.layout, op.operand("source"))
        return pointers.copy_or_fill(op, forms, padded)
    if model.run is pointer_models.fill_bytes:
        return pointers.copy_or_fill(op, forms)
    require(len(forms.of(op.type)) == 1)
    result, operands = forms.one(op), op.arguments[:1]
    if name in ASKED:
        builtin, axis = ASKED[name]
        axis = as_int(operands[0]) if operands else axis
        require(not operands or (axis in range(3) and len(op.arguments) == 1))
        return Step(built_in(builtin, axis, result))
    require(result.lanes == 1 and operands and [f.lanes for f in forms.of(operands[0].type)] == [1])
    if model.run is pointer_models.cast_generic:
        require(isinstance(op.type, PointerType) and forms.one(*operands).width > 8)
        source, target = (getattr(v.type, "address_space", 0) for v in (operands[0], op))
        return Step(pointers.in_own_space(forms.one(*operands), source, result, target), operands)
    require(name == GENX + "address.convert")
    return Step(pointers.surface_index(forms.one(*operands), result), operands)


def _undecoded(op: Instruction, model: Model, forms: Forms) -> Step:
    if model.run is nothing and op.type is VOID:
        return Step(None)
    require(isinstance(op, Call) and inputs_of(op) == op.arguments)
    return late_step(op, forms)


def decoded_step(
    op: Instruction, forms: Forms, known: Numbers, sizes: Callable[..., int] | None = None
) -> Step | None:
    """`None` if its form hangs on numbers that are not known. `sizes` reads a header's field."""
    if isinstance(op, Call) and is_dpas(op):
        if (dpas := decode_dpas(op, known)) and dpas.shares_a:
            raise NoModel("the native engine cannot compile a DPAS that two threads share")
        return dpas and multiply_add(op, dpas, forms)
    if (message := decode(op, known)) is None:
        return None
    plan, step = plan_of(message), partial(_message_step, op, forms)
    if message.barrier:
        found = step(message, barriers.meet, Then.WAIT if message.barrier.waits else Then.GO_ON)
        return found._replace(names_barriers=bool(message.barrier.id))
    if message.kind == "fence":
        return step(message, barriers.order)
    if message.kind == "prefetch":
        is_idle = op.type is VOID and (forms.planes == 1 or not plan.image)
        return Step(None) if is_idle else step(message, blocks.prefetch)
    require(message.space not in ("typed", "bindless"))
    if plan.image:
        if plan.image.sizes and message.shape is None:
            if sizes is None:
                return None
            form, field = plan.image.sizes
            message = message._replace()._with(shape=form.encoding(sizes(field)))
        return step(message, blocks.move_block)
    require(plan.layout)
    if message.atomic:
        return step(message, messages.update_lanes, Then.POLL)
    return step(message, messages.move_lanes)


def _message_step(
    op: Instruction,
    forms: Forms,
    message: Message,
    describe: Callable[[Given], None],
    then: Then = Then.GO_ON,
) -> Step:
    return message_step(op, message, forms, describe)._replace(then=then)


def inputs_of(op: Instruction) -> tuple[Value, ...]:
    given = op.arguments if isinstance(op, Call) else op.operands
    return tuple([value for value in given if value.type not in (METADATA, LABEL)])


def _delegated(op: Instruction) -> Step:
    """The interpreter runs it, or says that it has no model, if the thread gets that far."""
    message = decode(op)
    if op.has_trait("barrier") or (message and message.barrier):
        error = NoModel("the native engine cannot compile this barrier")
        error.locate(op)
        raise error
    is_atomic = op.has_trait("atomic") or bool(message and message.atomic)
    return Step(_delegate(), keeps=inputs_of(op), needs_one_core=is_atomic)


@routine
def _delegate() -> None:
    thread, site, _ = parameters(3)
    ask(thread, Request.DELEGATE, site)
