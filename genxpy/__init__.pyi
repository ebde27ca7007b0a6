from . import (
    analysis as analysis,
    diagnostics as diagnostics,
    formats as formats,
    framework as framework,
    genx as genx,
    ir as ir,
    semantics as semantics,
    spirv as spirv,
    testing as testing,
    transforms as transforms,
)
from .analysis import (
    FunctionGroup as FunctionGroup,
    function_groups as function_groups,
    uniformity as uniformity,
)
from .checker import Verdict as Verdict, check as check
from .diagnostics import (
    Diagnostic as Diagnostic,
    GenxpyError as GenxpyError,
    Location as Location,
    Severity as Severity,
)
from .files import load as load, parse as parse, save as save, verify as verify
from .formats import Format as Format
from .framework import (
    Pass as Pass,
    PassError as PassError,
    Rewriter as Rewriter,
    Rule as Rule,
    Visitor as Visitor,
    apply_patterns as apply_patterns,
    audit as audit,
    hookimpl as hookimpl,
    pattern as pattern,
    run_passes as run_passes,
)
from .genx import Intrinsic as Intrinsic, Operation as Operation, Region as Region, Target as Target
from .launching import execute as execute
from .runtime.sanitizer import Sanitizer as Sanitizer
from .runtime.events import Event as Event
from .ir import (
    Argument as Argument,
    BinaryOp as BinaryOp,
    Block as Block,
    Branch as Branch,
    Builder as Builder,
    Call as Call,
    Cast as Cast,
    Compare as Compare,
    Constant as Constant,
    ConstantInt as ConstantInt,
    Function as Function,
    GenXIntrinsic as GenXIntrinsic,
    GlobalVariable as GlobalVariable,
    Instruction as Instruction,
    InternalIntrinsic as InternalIntrinsic,
    Load as Load,
    Module as Module,
    Phi as Phi,
    RdRegion as RdRegion,
    ReadPredefReg as ReadPredefReg,
    ReadWritePredefReg as ReadWritePredefReg,
    Return as Return,
    Select as Select,
    Store as Store,
    Switch as Switch,
    Type as Type,
    Use as Use,
    Value as Value,
    WritePredefReg as WritePredefReg,
    WrRegion as WrRegion,
    constant as constant,
    visit_operands as visit_operands,
)

__version__: str
