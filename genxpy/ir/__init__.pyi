from .building.builder import Builder as Builder
from .building.expressions import (
    block_address as block_address,
    constant_expression as constant_expression,
)
from .containers.block import Block as Block
from .containers.caching import analysis as analysis
from .containers.dialect import Dialect as Dialect
from .containers.function import Argument as Argument, Function as Function
from .containers.globals import (
    GlobalAlias as GlobalAlias,
    GlobalValue as GlobalValue,
    GlobalVariable as GlobalVariable,
)
from .containers.kernels import Kernel as Kernel, KernelArgument as KernelArgument
from .containers.module import Module as Module
from .containers.walk import visit_operands as visit_operands
from .instructions.calls import (
    Call as Call,
    CallSite as CallSite,
    GenXIntrinsic as GenXIntrinsic,
    InternalIntrinsic as InternalIntrinsic,
    Invoke as Invoke,
    RdRegion as RdRegion,
    ReadPredefReg as ReadPredefReg,
    ReadWritePredefReg as ReadWritePredefReg,
    RegionCall as RegionCall,
    Signature as Signature,
    WritePredefReg as WritePredefReg,
    WrRegion as WrRegion,
)
from .instructions.computations import (
    BinaryOp as BinaryOp,
    Cast as Cast,
    Compare as Compare,
    ExtractElement as ExtractElement,
    ExtractValue as ExtractValue,
    Freeze as Freeze,
    FuncletPad as FuncletPad,
    InsertElement as InsertElement,
    InsertValue as InsertValue,
    LandingPad as LandingPad,
    Phi as Phi,
    Select as Select,
    ShuffleVector as ShuffleVector,
    UnaryOp as UnaryOp,
    VAArg as VAArg,
)
from .instructions.effects import (
    Effect as Effect,
    effect as effect,
    is_debug_intrinsic as is_debug_intrinsic,
)
from .instructions.instruction import Instruction as Instruction, erase_all as erase_all
from .instructions.memory import (
    Access as Access,
    Alloca as Alloca,
    Allocation as Allocation,
    AtomicRMW as AtomicRMW,
    CmpXchg as CmpXchg,
    Fence as Fence,
    GetElementPtr as GetElementPtr,
    Load as Load,
    MemoryAccess as MemoryAccess,
    Store as Store,
    strip_casts as strip_casts,
)
from .instructions.pinning import (
    can_use as can_use,
    is_simd_control_flow as is_simd_control_flow,
    names_register as names_register,
)
from .instructions.terminators import (
    Branch as Branch,
    IndirectBranch as IndirectBranch,
    Return as Return,
    Switch as Switch,
    Terminator as Terminator,
    Unreachable as Unreachable,
    Unwind as Unwind,
)
from .values.attributes import (
    NO_ATTRIBUTES as NO_ATTRIBUTES,
    Attribute as Attribute,
    Attributes as Attributes,
)
from .values.constants import (
    FALSE as FALSE,
    TRUE as TRUE,
    Constant as Constant,
    ConstantAggregate as ConstantAggregate,
    ConstantExpr as ConstantExpr,
    ConstantFloat as ConstantFloat,
    ConstantInt as ConstantInt,
    ConstantString as ConstantString,
    InlineAsm as InlineAsm,
    Poison as Poison,
    Undef as Undef,
    Zero as Zero,
    aggregate as aggregate,
    as_int as as_int,
    constant as constant,
    zero as zero,
)
from .values.layout import DataLayout as DataLayout
from .values.metadata import (
    DebugRecord as DebugRecord,
    MDNode as MDNode,
    MetadataOperand as MetadataOperand,
    Word as Word,
)
from .values.types import (
    BFLOAT as BFLOAT,
    DOUBLE as DOUBLE,
    FLOAT as FLOAT,
    HALF as HALF,
    I1 as I1,
    I8 as I8,
    I16 as I16,
    I32 as I32,
    I64 as I64,
    VOID as VOID,
    ArrayType as ArrayType,
    FloatType as FloatType,
    FunctionType as FunctionType,
    IntType as IntType,
    PointerType as PointerType,
    StructType as StructType,
    TargetType as TargetType,
    Type as Type,
    VectorType as VectorType,
)
from .values.value import Use as Use, User as User, Value as Value
