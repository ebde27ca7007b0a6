"""Programs: SPIR-V modules, their specialization constants, and their builds."""

from __future__ import annotations

from dataclasses import dataclass

from genxpy.batch.failures import failure_of
from genxpy.device.modules import Part
from genxpy.device.opencl.objects import (
    Context,
    Device,
    Error,
    Failed,
    Gpu,
    Object,
    Queue,
    answer,
    implements,
    ints,
    text,
    words,
)
from genxpy.device.runner import Built

_SUCCESS, _NOT_BUILT, _FAILED = 0, 2**32 - 1, 2**32 - 2
_OBJECT, _EXECUTABLE = 1, 4


@dataclass(eq=False)
class Program(Object):
    invalid = Error.INVALID_PROGRAM
    context: Context
    parts: list[Part]
    built: Built | None = None
    status: int = _NOT_BUILT
    options: str = ""
    log: str = ""

    def executable(self) -> Built:
        if self.built is None:
            raise Failed(Error.INVALID_PROGRAM_EXECUTABLE, "the program is not built")
        return self.built


@implements("clCreateProgramWithIL", "clCreateProgramWithILKHR")
def _create(gpu: Gpu, context: Context, address: int, size: int) -> Program:
    return Program(context, [Part(gpu.client.read(address, size), {})])


@implements("clSetProgramSpecializationConstant")
def _specialize(gpu: Gpu, program: Program, id: int, size: int, address: int) -> None:
    """The runtime also sets those that the optimizer has removed."""
    part, value = program.parts[0], int.from_bytes(gpu.client.read(address, size), "little")
    program.parts[0] = part._replace(constants={**part.constants, id: value})


@implements("clCompileProgram")
def _compile(gpu: Gpu, program: Program, _: int, devices: int, options: int, *rest: int) -> None:
    """The work is left to the link, which knows what is needed."""
    program.status, program.options = _SUCCESS, gpu.client.text(options) if options else ""
    gpu.client.call_back(rest[-2], program.handle, rest[-1])


@implements("clBuildProgram")
def _build(gpu: Gpu, program: Program, *given: int) -> None:
    _compile(gpu, program, *given)
    try:
        program.built = gpu.runner.build(program.parts, gpu.heap)
    except Exception as error:
        gpu.runner.report_failure(failure := failure_of(error))
        program.status, program.log = _FAILED, failure.diagnostic.format()
        raise Failed(Error.BUILD_PROGRAM_FAILURE) from None


@implements("clLinkProgram")
def _link(gpu: Gpu, context: Context, *given: int) -> int:
    count, inputs = given[3:5]
    linked = [gpu.get(Program, handle) for handle in gpu.client.words(inputs, count)]
    program = gpu.add(Program(context, [part for one in linked for part in one.parts]))
    _build(gpu, program, *given)
    return program.handle


def _variable(gpu: Gpu, program: Program, name: int, offset: int) -> int:
    if (found := program.executable().variables.get(wanted := gpu.client.text(name))) is None:
        raise Failed(Error.INVALID_VALUE, f"the program has no device_global named {wanted}")
    return found.base + offset


@implements("clEnqueueReadGlobalVariableINTEL", command=0x418E)
def _read_variable(gpu: Gpu, _: Queue, program: Program, name: int, *given: int) -> None:
    _blocks, size, offset, host = given
    gpu.heap.copy(host, _variable(gpu, program, name, offset), size)


@implements("clEnqueueWriteGlobalVariableINTEL", command=0x418F)
def _write_variable(gpu: Gpu, _: Queue, program: Program, name: int, *given: int) -> None:
    _blocks, size, offset, host = given
    gpu.heap.copy(_variable(gpu, program, name, offset), host, size)


@implements("clGetProgramInfo")
def _program_info(gpu: Gpu, program: Program, query: int) -> bytes:
    names = list(program.built.kernels) if program.built else []
    answers = {
        0x1160: ints(program.references),
        0x1161: words(program.context.handle),
        0x1162: ints(1),  # number of devices
        0x1163: words(gpu.device.handle),
        0x1164: text(""),  # source
        0x1165: words(0),  # size of the machine code
        0x1167: words(len(names)),
        0x1168: text(";".join(names)),
        0x1169: program.parts[0].spirv,
    }
    return answer(answers, query, "a program")


@implements("clGetProgramBuildInfo")
def _build_info(gpu: Gpu, program: Program, _: Device, query: int) -> bytes:
    answers = {
        0x1181: ints(program.status),
        0x1182: text(program.options),
        0x1183: text(program.log),
        0x1184: ints(_EXECUTABLE if program.built else _OBJECT * (program.status == _SUCCESS)),
    }
    return answer(answers, query, "a build")
