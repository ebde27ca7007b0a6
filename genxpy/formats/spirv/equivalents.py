"""What LLVM and SPIR-V each call the same thing. The writer and the reader share these tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

_K = TypeVar("_K")
_V = TypeVar("_V")


def inverse(table: Mapping[_K, _V]) -> dict[_V, _K]:
    """Where several keys share a value, the first wins."""
    return {value: key for key, value in reversed(list(table.items()))}


BINARY = {
    "add": "IAdd", "sub": "ISub", "mul": "IMul", "udiv": "UDiv", "sdiv": "SDiv", "urem": "UMod",
    "srem": "SRem", "shl": "ShiftLeftLogical", "lshr": "ShiftRightLogical",
    "ashr": "ShiftRightArithmetic", "and": "BitwiseAnd", "or": "BitwiseOr", "xor": "BitwiseXor",
    "fadd": "FAdd", "fsub": "FSub", "fmul": "FMul", "fdiv": "FDiv", "frem": "FRem",
}  # fmt: skip
LOGICAL = {"and": "LogicalAnd", "or": "LogicalOr", "xor": "LogicalNotEqual"}
"""SPIR-V's booleans are no integers, and have operations of their own."""
COMPARES = {
    "icmp eq": "IEqual", "icmp ne": "INotEqual",
    "icmp ugt": "UGreaterThan", "icmp uge": "UGreaterThanEqual",
    "icmp ult": "ULessThan", "icmp ule": "ULessThanEqual",
    "icmp sgt": "SGreaterThan", "icmp sge": "SGreaterThanEqual",
    "icmp slt": "SLessThan", "icmp sle": "SLessThanEqual",
    "fcmp oeq": "FOrdEqual", "fcmp one": "FOrdNotEqual",
    "fcmp ogt": "FOrdGreaterThan", "fcmp oge": "FOrdGreaterThanEqual",
    "fcmp olt": "FOrdLessThan", "fcmp ole": "FOrdLessThanEqual",
    "fcmp ueq": "FUnordEqual", "fcmp une": "FUnordNotEqual",
    "fcmp ugt": "FUnordGreaterThan", "fcmp uge": "FUnordGreaterThanEqual",
    "fcmp ult": "FUnordLessThan", "fcmp ule": "FUnordLessThanEqual",
    "fcmp ord": "Ordered", "fcmp uno": "Unordered",
}  # fmt: skip
CASTS = {
    "zext": "UConvert", "trunc": "UConvert", "sext": "SConvert", "fpext": "FConvert",
    "fptrunc": "FConvert", "fptoui": "ConvertFToU", "fptosi": "ConvertFToS",
    "uitofp": "ConvertUToF", "sitofp": "ConvertSToF", "ptrtoint": "ConvertPtrToU",
    "ptrtoaddr": "ConvertPtrToU", "inttoptr": "ConvertUToPtr", "bitcast": "Bitcast",
}  # fmt: skip
WRAP_FLAGS = {"nuw": "NoUnsignedWrap", "nsw": "NoSignedWrap"}
WRAPPING = frozenset({"add", "sub", "mul", "shl"})
"""The operations that take those flags."""
FAST_MATH = {
    "fast": "Fast", "nnan": "NotNaN", "ninf": "NotInf", "nsz": "NSZ", "arcp": "AllowRecip",
    "contract": "AllowContractFastINTEL", "reassoc": "AllowReassocINTEL",
}  # fmt: skip

STORAGE_CLASSES = {
    0: "Function", 1: "CrossWorkgroup", 2: "UniformConstant", 3: "Workgroup", 4: "Generic",
    5: "DeviceOnlyINTEL", 6: "HostOnlyINTEL", 7: "Input",
    9: "Function",  # of code; IGC 1.0.12504 aborts on CodeSectionINTEL
}  # fmt: skip
ALIAS_LISTS = {"alias.scope": "AliasScopeINTELMask", "noalias": "NoAliasINTELMask"}
ATOMICS = {
    "xchg": "AtomicExchange", "add": "AtomicIAdd", "sub": "AtomicISub", "and": "AtomicAnd",
    "or": "AtomicOr", "xor": "AtomicXor", "max": "AtomicSMax", "min": "AtomicSMin",
    "umax": "AtomicUMax", "umin": "AtomicUMin", "fadd": "AtomicFAddEXT", "fmax": "AtomicFMaxEXT",
    "fmin": "AtomicFMinEXT",
}  # fmt: skip
ORDERINGS = {
    "seq_cst": "SequentiallyConsistent", "acq_rel": "AcquireRelease", "release": "Release",
    "acquire": "Acquire", "monotonic": "Relaxed", "unordered": "Relaxed",
}  # fmt: skip
SCOPES = {
    "": "CrossDevice", "device": "Device", "workgroup": "Workgroup", "subgroup": "Subgroup",
    "singlethread": "Invocation",
}  # fmt: skip

OPENCL_MATH = {
    **{name: name for name in (
        "acos", "asin", "atan", "atan2", "ceil", "cos", "cosh", "exp", "exp10", "exp2",
        "fabs", "floor", "fma", "ldexp", "log", "log10", "log2", "pow", "rint", "round", "sin",
        "sinh", "sqrt", "tan", "tanh", "trunc",
    )},
    "roundeven": "rint", "nearbyint": "rint", "powi": "pown", "maxnum": "fmax", "minnum": "fmin",
    "abs": "s_abs", "smax": "s_max", "smin": "s_min", "umax": "u_max", "umin": "u_min",
    "uadd.sat": "u_add_sat", "usub.sat": "u_sub_sat", "ctpop": "popcount", "cttz": "ctz",
}  # fmt: skip
"""`llvm.*` intrinsics, and the instructions of OpenCL.std that compute the same."""
NATIVE_MATH = frozenset({
    "abs", "ceil", "ctpop", "fabs", "floor", "fma", "maxnum", "minnum", "smax", "smin", "sqrt",
    "trunc", "uadd.sat", "umax", "umin", "usub.sat",
})  # fmt: skip
"""Those that IGC 1.0.12504 turns into instructions under LLVM's name.

Under OpenCL's it calls, without a word, a function that does not exist for most types. So they are
written as imported functions, and OpenCL's are read as them.
"""
POISON_FLAGGED = frozenset({"abs", "cttz"})
"""Those whose last argument only says whether an edge case is poison; OpenCL defines the case."""

PARAMETER_ATTRIBUTES = {
    "zeroext": "Zext", "signext": "Sext", "byval": "ByVal", "sret": "Sret", "noalias": "NoAlias",
    "nocapture": "NoCapture", "readonly": "NoWrite", "readnone": "NoReadWrite",
}  # fmt: skip
FUNCTION_CONTROLS = {"alwaysinline": "Inline", "noinline": "DontInline", "optnone": "OptNoneINTEL"}

# Each decoration or mode, then the attributes that say it: the front end's, and the back end's.
FUNCTION_DECORATIONS = {
    "StackCallINTEL": ("VCStackCall", "CMStackCall"),
    "VectorComputeCallableFunctionINTEL": ("VCCallable", "CMCallable"),
    "SIMTCallINTEL": ("VCSIMTCall", "CMGenxSIMT"),
    "ReferencedIndirectlyINTEL": ("referenced-indirectly",),
}
EVENT = "opencl.event_t"
"""An `OpTypeEvent` is a pointer to the opaque struct of this name."""
VARIABLE_DECORATIONS = {
    "VectorComputeVariableINTEL": ("VCGlobalVariable", "genx_volatile", "genx_byte_offset"),
    "Volatile": ("VCVolatile", "genx_volatile"),
    "GlobalVariableOffsetINTEL": ("VCByteOffset", "genx_byte_offset"),
}
PARAMETER_DECORATIONS = {
    "FuncParamIOKindINTEL": ("VCArgumentIOKind",),
    "MediaBlockIOINTEL": ("VCMediaBlockIO",),
}
KERNEL_MODES = {
    "SharedLocalMemorySizeINTEL": ("VCSLMSize",),
    "NamedBarrierCountINTEL": ("VCNamedBarrierCount",),
}
KERNEL_METADATA = {
    "SubgroupSize": "intel_reqd_sub_group_size",
    "LocalSize": "reqd_work_group_size",
    "LocalSizeHint": "work_group_size_hint",
}
UNDEFINED_LANE = 0xFFFFFFFF
"""In a shuffle's mask."""
SINGLE_ELEMENT = "VCSingleElementVector"
"""On a scalar that stands for a vector of one. Its value counts the pointers inside the vector."""

REPEATED_EDGE = "repeated.edge"
"""The name of a block that is only there so that a phi names each predecessor once."""
ADDRESS_CAST = "svmptr_t"
"""The name of the cast that turns a kernel's pointer back into the integer that the IR had."""
CONSTANT_SPACE, GENERIC_SPACE = 2, 4
