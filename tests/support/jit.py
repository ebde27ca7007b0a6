"""Runs .ll text on the host, under llvmlite's JIT. It shares no code with genxpy.

    run(text, "f", 3, [1, 2, 3, 4], buffer)        one call
    Jit(text).call("f", ...)                       many calls: put many functions in one text

A scalar is a number, a vector a list, and a NumPy array or bytearray stands for its own address.
Integers come back unsigned. With `bits=True`, floats go in and out as their bit patterns.

Each region intrinsic gets a body in plain LLVM that follows the lane formula,

    lane(i) = offset / element_bytes + (i // width) * vstride + (i % width) * stride

A misaligned offset rounds down, and the last writer of a repeated lane wins. A lane outside the
vector reads as undefined, and is not written; a start outside makes the whole result undefined.
Undefined bytes hold `fill`. Given a `fill`, `undef` and `poison` operands hold it too, so two runs
with different fills show which lanes of a result are defined.
"""

import ctypes
import re
import struct
from functools import cache

import llvmlite.binding as llvm

from tests.support.places import llvm_parse

_FLOATS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
_GPU_ONLY = re.compile(r"^target .*$|\b(?:spir_kernel|spir_func|dllexport) ", re.M)
_ATTRIBUTES = re.compile(r'"target-(?:cpu|features)"="[^"]*"')
_ARITHMETIC = r"(ss|uu)(shl|mul|mad)\.(?!sat)|(s|u)(mulh)\."
_GIVEN_BODIES = re.compile(
    rf"@llvm\.genx\.(?=rdregion|wrregion|wrconstregion|svm\.block\.[ls]|{_ARITHMETIC})"
)
_UNDEFINED = re.compile(r"(<\d+ x (?:i\d+|\w*float|half|double)>|\bi\d+|\b\w*float|half|double) (?:undef|poison)\b")  # fmt: skip  # noqa: E501

# Moves the lanes between `part` and `whole`. Offsets and mask are arrays; a step of 0 repeats one.
_MOVE = """
define internal void @jit.move(i1 %writes, ptr %whole, i64 %lanes, ptr %part, i64 %count, i64 %size,
    i64 %vstride, i64 %width, i64 %stride, ptr %offsets, i64 %per_row, ptr %mask, i64 %per_lane,
    i8 %fill) noinline {
entry:
  %total = mul i64 %count, %size
  %all = mul i64 %lanes, %size
  %result = select i1 %writes, ptr %whole, ptr %part
  %result.bytes = select i1 %writes, i64 %all, i64 %total
  %first = load i64, ptr %offsets
  %inside = icmp ult i64 %first, %all
  %by_rows = icmp ne i64 %per_row, 0
  %starts = or i1 %inside, %by_rows
  br i1 %starts, label %clear, label %undefined
undefined:
  call void @llvm.memset.p0.i64(ptr %result, i8 %fill, i64 %result.bytes, i1 false)
  ret void
clear:
  %cleared = select i1 %writes, i64 0, i64 %total
  call void @llvm.memset.p0.i64(ptr %part, i8 %fill, i64 %cleared, i1 false)
  br label %loop
loop:
  %i = phi i64 [0, %clear], [%following, %next]
  %row = udiv i64 %i, %width
  %column = urem i64 %i, %width
  %which = mul i64 %row, %per_row
  %offset.at = getelementptr i64, ptr %offsets, i64 %which
  %offset = load i64, ptr %offset.at
  %shift = call i64 @llvm.cttz.i64(i64 %size, i1 false)
  %start = ashr i64 %offset, %shift
  %step = select i1 %by_rows, i64 0, i64 %vstride
  %down = mul i64 %row, %step
  %across = mul i64 %column, %stride
  %row.start = add i64 %start, %down
  %lane = add i64 %row.start, %across
  %bit = mul i64 %i, %per_lane
  %on.at = getelementptr i8, ptr %mask, i64 %bit
  %on = load i8, ptr %on.at
  %is_on = icmp ne i8 %on, 0
  %fits = icmp ult i64 %lane, %lanes
  %moves = and i1 %is_on, %fits
  br i1 %moves, label %move, label %next
move:
  %lane.byte = mul i64 %lane, %size
  %i.byte = mul i64 %i, %size
  %there = getelementptr i8, ptr %whole, i64 %lane.byte
  %here = getelementptr i8, ptr %part, i64 %i.byte
  %to = select i1 %writes, ptr %there, ptr %here
  %from = select i1 %writes, ptr %here, ptr %there
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  br label %next
next:
  %following = add i64 %i, 1
  %more = icmp ult i64 %following, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
"""

# Code for the host calls this to round to bfloat, and older C libraries lack it.
_TO_BFLOAT = """
define bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %half = add i32 %odd, 32767
  %sum = add i32 %bits, %half
  %rounded = lshr i32 %sum, 16
  %quiet = or i32 %high, 64
  %nan = fcmp uno float %x, %x
  %wide = select i1 %nan, i32 %quiet, i32 %rounded
  %narrow = trunc i32 %wide to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
}
"""


class _Shape:
    """A scalar or vector type, from its spelling."""

    def __init__(self, text):
        self.text = text = str(text)
        vector = re.fullmatch(r"<(\d+) x (.+)>", text)
        self.is_vector = bool(vector)
        self.lanes, self.scalar = (int(vector[1]), vector[2]) if vector else (1, text)
        self.is_pointer = self.scalar.startswith("ptr")
        self.is_float = self.scalar in _FLOATS
        if not (self.is_pointer or self.is_float or re.fullmatch(r"i\d+", self.scalar)):
            raise TypeError(f"the JIT cannot pass a {text}")
        self.bits = 64 if self.is_pointer else _FLOATS.get(self.scalar) or int(self.scalar[1:])
        self.bytes = 1 << ((self.bits + 7) // 8 - 1).bit_length()
        self.is_padded = self.bits != 8 * self.bytes
        self.stored = self.of(f"i{8 * self.bytes}") if self.is_padded else text

    def of(self, scalar):
        return f"<{self.lanes} x {scalar}>" if self.is_vector else scalar

    def store(self, value, address):
        if not self.is_padded:
            return f"  store {self.text} {value}, ptr {address}, align 1\n"
        return (
            f"  {value}.wide = zext {self.text} {value} to {self.stored}\n"
            f"  store {self.stored} {value}.wide, ptr {address}, align 1\n"
        )

    def load(self, value, address):
        if not self.is_padded:
            return f"  {value} = load {self.text}, ptr {address}, align 1\n"
        return (
            f"  {value}.wide = load {self.stored}, ptr {address}, align 1\n"
            f"  {value} = trunc {self.stored} {value}.wide to {self.text}\n"
        )

    def encode(self, value, bits):
        lanes = list(value) if self.is_vector else [value]
        if len(lanes) != self.lanes:
            raise ValueError(f"{len(lanes)} lanes for a {self.text}")
        return b"".join(self._encode_lane(lane, bits) for lane in lanes)

    def _encode_lane(self, lane, bits):
        if isinstance(lane, bytearray):
            lane = ctypes.addressof(ctypes.c_char.from_buffer(lane))
        elif getattr(lane, "ndim", 0):
            lane = lane.ctypes.data
        elif self.is_float and not bits:
            if self.scalar == "bfloat":
                return struct.pack("<f", lane)[2:]
            return struct.pack({2: "<e", 4: "<f", 8: "<d"}[self.bytes], lane)
        return (int(lane) % (1 << self.bits)).to_bytes(self.bytes, "little")

    def decode(self, data, bits):
        parts = [data[i * self.bytes : (i + 1) * self.bytes] for i in range(self.lanes)]
        if not self.is_float or bits:
            lanes = [int.from_bytes(part, "little") for part in parts]
        elif self.scalar == "bfloat":
            lanes = [struct.unpack("<f", b"\0\0" + part)[0] for part in parts]
        else:
            lanes = [struct.unpack({2: "<e", 4: "<f", 8: "<d"}[self.bytes], p)[0] for p in parts]
        return lanes if self.is_vector else lanes[0]

    def filled(self, fill):
        pattern = int.from_bytes(bytes([fill]) * self.bytes, "little") % (1 << self.bits)
        lane = f"bitcast (i{self.bits} {pattern} to {self.scalar})" if self.is_float else pattern
        return f"splat ({self.scalar} {lane})" if self.is_vector else str(lane)


def _signature(function):
    result = str(function.global_value_type.get_function_return())
    return None if result == "void" else _Shape(result), [
        _Shape(a.type) for a in function.arguments
    ]


def _widened(name, shape):
    if shape.bits == 64:
        return f"  {name}.64 = bitcast {shape.text} {name} to {shape.text}\n"
    return f"  {name}.64 = sext {shape.text} {name} to {shape.of('i64')}\n"


def _region_body(shapes, fill):
    writes = len(shapes[1:]) == 8
    names = ["%old", "%new", "%vstride", "%width", "%stride", "%offset", "%parent", "%mask"]
    if not writes:
        names = ["%old", *names[2:7]]
    given = dict(zip(names, shapes[1:], strict=True))
    whole, offset = given["%old"], given["%offset"]
    part = given["%new"] if writes else shapes[0]
    mask = given.get("%mask", _Shape("i1"))
    text = f"  %whole = alloca {whole.stored}\n  %part = alloca {part.stored}\n"
    text += f"  %offsets = alloca {offset.of('i64')}\n  %on = alloca {mask.stored}\n"
    text += whole.store("%old", "%whole")
    if writes:
        text += part.store("%new", "%part") + mask.store("%mask", "%on")
    else:
        text += "  store i8 1, ptr %on\n"
    text += "".join(_widened(n, given[n]) for n in ("%vstride", "%width", "%stride", "%offset"))
    text += f"  store {offset.of('i64')} %offset.64, ptr %offsets\n"
    text += (
        f"  call void @jit.move(i1 {int(writes)}, ptr %whole, i64 {whole.lanes}, ptr %part, "
        f"i64 {part.lanes}, i64 {whole.bytes}, i64 %vstride.64, i64 %width.64, i64 %stride.64, "
        f"ptr %offsets, i64 {int(offset.lanes > 1)}, ptr %on, i64 {int(mask.lanes > 1)}, "
        f"i8 {fill})\n"
    )
    text += shapes[0].load("%result", "%whole" if writes else "%part")
    return names, text + f"  ret {shapes[0].text} %result\n"


def _block_body(shapes):
    result, address = shapes[:2]
    text = f"  %p = inttoptr {address.text} %address to ptr\n"
    if result is None:
        return ["%address", "%data"], text + shapes[2].store("%data", "%p") + "  ret void\n"
    return ["%address"], text + result.load("%data", "%p") + f"  ret {result.text} %data\n"


def _arithmetic_body(shapes, signs, name):
    """GenX's mixed-width arithmetic: extend the operands, compute, and keep the low bits."""
    result, wide = shapes[0], shapes[0].of("i128")
    names = ["%a", "%b", "%c"][: len(shapes) - 1]
    extend = "sext" if signs[0] == "s" else "zext"
    pairs = zip(names, shapes[1:], strict=True)
    steps = [f"{n}.wide = {extend} {shape.text} {n} to {wide}" for n, shape in pairs]
    steps.append(f"%r = {'shl' if name == 'shl' else 'mul'} {wide} %a.wide, %b.wide")
    bits = f"splat (i128 {result.bits})" if result.is_vector else result.bits
    last = {"mad": f"add {wide} %r, %c.wide", "mulh": f"lshr {wide} %r, {bits}"}
    steps.append(f"%all = {last.get(name, f'bitcast {wide} %r to {wide}')}")
    steps += [f"%low = trunc {wide} %all to {result.text}", f"ret {result.text} %low"]
    return names, "".join(f"  {step}\n" for step in steps)


def _definition(function, fill):
    result, parameters = _signature(function)
    shapes = [result, *parameters]
    if found := re.match(_ARITHMETIC, function.name.removeprefix("jit.genx.")):
        names, body = _arithmetic_body(shapes, *filter(None, found.groups()))
    elif ".svm." in function.name:
        names, body = _block_body(shapes)
    else:
        names, body = _region_body(shapes, fill)
    listed = ", ".join(f"{s.text} {name}" for s, name in zip(parameters, names, strict=True))
    return f'define {result.text if result else "void"} @"{function.name}"({listed}) {{\n{body}}}\n'


def _thunk(name, result, parameters):
    """A function that the host can call: it takes the arguments from memory."""
    text, at = f'define void @"jit.call.{name}"(ptr %in, ptr %out) {{\n', 0
    for i, shape in enumerate(parameters):
        text += f"  %at{i} = getelementptr i8, ptr %in, i64 {at}\n" + shape.load(
            f"%a{i}", f"%at{i}"
        )
        at += shape.lanes * shape.bytes
    call = f'@"{name}"({", ".join(f"{s.text} %a{i}" for i, s in enumerate(parameters))})\n'
    if result is None:
        return f"{text}  call void {call}  ret void\n}}\n"
    return f"{text}  %r = call {result.text} {call}{result.store('%r', '%out')}  ret void\n}}\n"


def _fill_undefined(text, fill):
    def filled(match):
        return f"{match[1]} {_Shape(match[1]).filled(fill)}"

    lines = []
    for line in text.split("\n"):
        if "undef" in line or "poison" in line:
            code, mask = line, ""
            if " shufflevector " in line:
                cut = line.rindex(", <")
                code, mask = line[:cut], line[cut:]
            code = _UNDEFINED.sub(filled, code)
            if typed := re.search(r"= (?:[a-z]+ )+(<\d+ x \w+>|i\d+|half|b?float|double) ", code):
                code = re.sub(r"(?<=[\[,]) ?(undef|poison)\b", _Shape(typed[1]).filled(fill), code)
            line = code + mask
        lines.append(line)
    return "\n".join(lines)


def _is_foreign(name):
    return name.startswith(("llvm.genx.", "llvm.vc.")) or not name.startswith("llvm.")


@cache
def _host():
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    for library in ("libm.so.6", "libgcc_s.so.1"):
        llvm.load_library_permanently(library)
    features = llvm.get_host_cpu_features()
    # At -O0, LLVM aborts on AVX-512's mask registers: "Cannot emit physreg copy instruction".
    features.update({name: False for name in features if name.startswith(("avx512", "avx10"))})
    return llvm.Target.from_default_triple(), features.flatten()


class Jit:
    """Compiled text. `names` are the functions that will be called; by default, all."""

    def __init__(self, text, names=None, *, fill=None):
        text = _ATTRIBUTES.sub('"host"', _GPU_ONLY.sub("", text))
        text = _GIVEN_BODIES.sub("@jit.genx.", text)
        module = llvm_parse(text if fill is None else _fill_undefined(text, fill))
        module.verify()
        self._signatures, bodies, thunks = {}, [], []
        for function in module.functions:
            name = function.name
            if name.startswith("jit.genx."):
                bodies.append(_definition(function, 0xA5 if fill is None else fill))
            elif not function.is_declaration:
                if names is None or name in names:
                    self._signatures[name] = _signature(function)
                    thunks.append(_thunk(name, *self._signatures[name]))
            elif _is_foreign(name) and len(re.findall(rf"@{re.escape(name)}\(", text)) > 1:
                # A symbol that the JIT cannot find would end the process.
                raise NotImplementedError(f"the JIT has no body for @{name}")
        text = re.sub(r"^declare .*@jit\.genx\..*$", "", str(module), flags=re.M)
        text += "".join([_MOVE * bool(bodies), _TO_BFLOAT * ("bfloat" in text), *bodies, *thunks])
        target, features = _host()
        machine = target.create_target_machine(features=features, opt=0)
        module = llvm_parse(text)
        module.triple = machine.triple
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        self._engine.run_static_constructors()

    def call(self, name, *arguments, bits=False):
        result, parameters = self._signatures[name]
        packed = b"".join(s.encode(a, bits) for s, a in zip(parameters, arguments, strict=True))
        out = ctypes.create_string_buffer(result.lanes * result.bytes if result else 1)
        address = self._engine.get_function_address(f"jit.call.{name}")
        ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p)(address)(packed, out)
        return result and result.decode(out.raw, bits)


def run(text, name, *arguments, bits=False, fill=None):
    return Jit(text, [name], fill=fill).call(name, *arguments, bits=bits)
