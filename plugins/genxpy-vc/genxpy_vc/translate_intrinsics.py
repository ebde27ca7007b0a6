"""`vc-translate-intrinsics`: from the public `llvm.genx.*` to what the code generator takes.

The catalogue names the operands of both spellings, so most of a translation is to find the new
name, and to supply the operands that the old spelling lacks.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from genxpy import Builder, Call, Constant, GenXIntrinsic, Pass, Region, Type, Value, ir

_INTERNAL = "llvm.vc.internal."
_APPROXIMATE = {"cos": "cos", "sin": "sin", "pow": "pow", "exp": "exp2", "log": "log2"}
# The operation of LLVM's, and how its result gets to a wider type.
_EXACT = {
    "absf": ("fabs", "fpext"), "fmin": ("minnum", "fpext"), "fmax": ("maxnum", "fpext"),
    "smin": ("smin", "sext"), "smax": ("smax", "sext"),
    "umin": ("umin", "zext"), "umax": ("umax", "zext"),
}  # fmt: skip
_RENAMED = {
    "raw.sendg": "raw.sendg",
    "biased.rounding.bf8": "stochastic.round.to.bf8",
    "biased.rounding.hf8": "stochastic.round.to.hf8",
    "lsc.load2d.typed.bti": "lsc.load.2d.tgm.bti",
    "lsc.store2d.typed.bti": "lsc.store.2d.tgm.bti",
    "lsc.load.merge.quad.typed.bti": "lsc.load.quad.tgm",
    "lsc.store.quad.typed.bti": "lsc.store.quad.tgm",
    "lsc.prefetch.quad.typed.bti": "lsc.prefetch.quad.tgm",
}
_UNITS = {"stateless": "ugm", "slm": "slm", "bti": "bti"}
# Codes of the vISA manual.
_A32, _A64, _TRANSPOSED, _SAMPLE, _LOAD_LZ = 2, 3, 2, 0, 26


class TranslateIntrinsics(Pass):
    """Replace public intrinsics by LLVM's own, or by `llvm.vc.internal.*`."""

    name = "vc-translate-intrinsics"

    def visit_genx_intrinsic(self, op: GenXIntrinsic) -> None:
        name = op.intrinsic.short_name
        translate = _TRANSLATIONS.get(name, _message if name.startswith("lsc.") else None)
        if translate and op.named_operands and (new := translate(Builder.before(op), op, name)):
            op.replace_with(new)
            self.count(name)


def _call(build: Builder, op: Call, name: str, type: Type | None = None, **changed: Any) -> Call:
    """Call an internal intrinsic with the operands of `op` that have the names of its own."""
    record = op.module.catalogue.operations[_INTERNAL + name]
    given: dict[str, Any] = {"x_offset": 0, "y_offset": 0, "old": ir.Undef(op.type)}
    given |= op.named_operands | changed
    if "l1" in given:
        given["cache"] = _cache(build, given["l1"], given["l3"])
    given.setdefault("random", given.get("bias"))
    operands = [given[key] for key in record.operands]
    return _like(op, build.intrinsic(record.name, operands, type=type or op.type))


def _like(op: Call, new: Call) -> Call:
    for kind, node in op.metadata.items():
        new.set_metadata(kind, node)
    return new


def _cache(build: Builder, first: Value, second: Value) -> Value:
    """One hint a level. The second operand may hold a third level's in its high four bits."""
    l1, rest = ir.as_int(first), ir.as_int(second)
    if l1 is None or rest is None:
        pair = build.insert_element(ir.Undef(ir.VectorType(ir.I8, 2)), first, 0)
        return build.insert_element(pair, second, 1)
    hints = [l1, rest & 15, *filter(None, [rest >> 4 & 15])]
    return ir.constant(ir.VectorType(ir.I8, len(hints)), hints)


def _arithmetic(build: Builder, op: Call, name: str) -> Value:
    new_name, widen = _EXACT.get(name) or (_APPROXIMATE[name], "")
    new = _like(op, build.intrinsic(f"llvm.{new_name}", op.arguments))
    if "fast" not in op.flags and name in _APPROXIMATE:
        new.flags = dict.fromkeys([*op.flags, "afn"])
    else:
        new.flags = op.flags
    had, wanted = map(op.module.layout.bits, (new.type, op.type))
    if had == wanted:
        return build.bitcast(new, op.type)
    narrow = "fptrunc" if widen == "fpext" else "trunc"
    return build.cast(widen if wanted > had else narrow, new, op.type)


def _bits(type: Type) -> Type:
    """Integers of the same shape and size."""
    return type.with_scalar(ir.IntType(ir.DataLayout().bits(type.scalar)))


def _conversion(build: Builder, op: Call, name: str) -> Value:
    """The internal spelling holds bfloats and tf32s in integers."""
    if name == "bf.cvt" and op.type.scalar is ir.FLOAT:
        source = op.operand("a")
        return _call(build, op, "cast.from.bf16", a=build.bitcast(source, _bits(source.type)))
    new = _call(build, op, "cast.to.bf16" if name == "bf.cvt" else "round.to.tf32", _bits(op.type))
    return build.bitcast(new, op.type)


def _stochastic(build: Builder, op: Call, _: str) -> Value:
    """It takes as many random bits as the result has."""
    random, wanted = op.operand("random"), _bits(op.type)
    random = build.bitcast(random, _bits(random.type))
    bits = op.module.layout.bits
    random = (build.trunc if bits(random.type) > bits(wanted) else build.zext)(random, wanted)
    kind = "f16" if op.type.scalar is ir.HALF else "bf8"
    return _call(build, op, f"stochastic.round.to.{kind}", random=random)


def _lookup(build: Builder, op: Call, name: str) -> Value:
    """The table must be as wide as the result, so a wider one repeats it."""
    table = op.operand("table")
    if table.type is not op.type:
        table = build.rd_region(table, Region(0, table.type.lanes, 1, op.type.lanes, 0, 4))
    return _call(build, op, name, table=table)


def _sampler(build: Builder, op: Call, name: str) -> Value | None:
    """All parameters get the type of the first, and those that are left out are 0."""
    given, samples = op.named_operands, name.endswith("sample")
    parameters = op.arguments[list(given).index("surface") + 1 :]
    type, count = parameters[0].type, 12 if samples else 9
    unset = [isinstance(p, ir.Undef) or (isinstance(p, Constant) and p.is_zero) for p in parameters]
    numbers = {key: ir.as_int(given[key]) for key in ("operation", "channels") if key in given}
    sizes = {op.module.layout.bits(p.type) for p, u in zip(parameters, unset, strict=True) if not u}
    if None in numbers.values() or not all(unset[count:]) or sizes - {op.module.layout.bits(type)}:
        return None
    changed: dict[str, Any] = {f"p{n}": ir.zero(type) for n in range(count)}
    for n, value in enumerate(parameters[:count]):
        if isinstance(value, ir.Undef) or not unset[n]:
            changed[f"p{n}"] = ir.Undef(type) if unset[n] else build.bitcast(value, type)
    if "mask" not in given:
        changed["mask"] = ir.constant(type.with_scalar(ir.I1), 1)
        changed |= {"operation": _SAMPLE if samples else _LOAD_LZ, "texel_offsets": 0}
    changed.update(numbers.items())
    return _call(build, op, "sample.bti" if samples else "sampler.load.bti", **changed)


def _block_2d(build: Builder, op: Call, name: str) -> Value:
    action, mask = name.split(".")[1].removesuffix("2d"), op.operand("mask")
    new_name = f"lsc.{action}.block.2d.ugm"
    if action == "load" and ir.as_int(op.operand("transposed")) == _TRANSPOSED:
        new_name += ".transposed"
    elif action == "load" and ir.as_int(op.operand("vnni")):
        new_name += ".vnni"
    if isinstance(mask.type, ir.VectorType):
        first = mask.member(0) if isinstance(mask, Constant) else None
        mask = first or build.extract_element(mask, 0)
    return _call(build, op, new_name, mask=mask, base=build.zext(op.operand("base"), ir.I64))


def _message(build: Builder, op: Call, name: str) -> Value | None:
    """A load, store, prefetch or atomic with an address for each lane, or with a descriptor."""
    given, words = op.named_operands, name.split(".")
    if "descriptor" in given:
        return _call(build, op, name)
    if words[-1] not in _UNITS or "address" not in given:
        return None
    action = words[1].removeprefix("x")
    new_name = ".".join(["lsc", action, *["quad"] * ("quad" in words), _UNITS[words[-1]]])
    if _INTERNAL + new_name not in op.module.catalogue.operations:
        return None  # a prefetch from shared local memory
    is_wide = op.module.layout.bits(given["address"].type.scalar) == 64
    return _call(build, op, new_name, base=0, address_size=_A64 if is_wide else _A32)


_TRANSLATIONS: dict[str, Callable[[Builder, Call, str], Value | None]] = {
    **dict.fromkeys([*_APPROXIMATE, *_EXACT], _arithmetic),
    **dict.fromkeys(_RENAMED, lambda build, op, name: _call(build, op, _RENAMED[name])),
    **dict.fromkeys(["bf.cvt", "tf32.cvt"], _conversion),
    **dict.fromkeys(["load", "3d.load", "sample", "3d.sample"], _sampler),
    **{f"lsc.{action}2d.stateless": _block_2d for action in ("load", "store", "prefetch")},
    "srnd": _stochastic,
    "packed.4bit.upconvert.lut": _lookup,
}
