"""Global variables: which hold a known value, and loads and stores at known addresses."""

from __future__ import annotations

from collections.abc import Container

from genxpy.framework import Pattern, Rewriter, pattern
from genxpy.ir import (
    ArrayType,
    Cast,
    Constant,
    ConstantExpr,
    GetElementPtr,
    GlobalVariable,
    Load,
    Module,
    PointerType,
    Store,
    StructType,
    Undef,
    Value,
    VectorType,
    Zero,
    strip_casts,
)
from genxpy.passes.canonicalize.addresses import ADDRESS_OPCODES, known_address, read_constant
from genxpy.passes.canonicalize.operands import uniform

_SHARED_LOCAL_MEMORY = 3
# The compiler or the launch gives these their values, whatever the module says.
_RESERVED = ("llvm.", "__spirv_BuiltIn", "__imparg_")
_HARMLESS_ATTRIBUTES = ("VCGlobalVariable", "VCSingleElementVector")
# With any other linkage, the linker may pick another module's definition.
_FINAL = ("private", "internal", "external", "linkonce_odr", "weak_odr", "available_externally")


def _is_plain_memory(variable: GlobalVariable) -> bool:
    """An attribute may bind it to a register, or mean something unknown."""
    known = all(attribute.name in _HARMLESS_ATTRIBUTES for attribute in variable.attributes)
    return known and not (variable.name or "").startswith(_RESERVED)


def starts_as_initialized(variable: GlobalVariable) -> bool:
    """Whether its initializer is certain to be what it holds when the program starts."""
    return (
        variable.initializer is not None
        and variable.linkage in _FINAL
        and "externally_initialized" not in variable.qualifiers
        and variable.address_space != _SHARED_LOCAL_MEMORY
        and _is_plain_memory(variable)
    )


def unchanging_variables(module: Module) -> set[GlobalVariable]:
    """The constants, and the internal variables that are only ever loaded."""
    return {
        variable
        for variable in module.variables
        if starts_as_initialized(variable)
        and type(variable.initializer) is not Undef  # a placeholder for what comes from outside
        and (variable.is_constant or (variable.is_internal and _is_only_loaded(variable)))
    }


def _is_only_loaded(variable: GlobalVariable) -> bool:
    if "section" in variable.properties:
        return False
    seen: set[Value] = {variable}
    stack: list[Value] = [variable]
    while stack:
        address = stack.pop()
        for use in address.uses:
            user = use.user
            # Inside another kind of constant, such as a `ptrtoint`, the address escapes.
            if use.value is not address and strip_casts(use.value, offsets=True) is not variable:
                return False
            if isinstance(user, (Cast, GetElementPtr)) and user.opcode in ADDRESS_OPCODES:
                if user not in seen:
                    seen.add(user)
                    stack.append(user)
            elif not (isinstance(user, Load) and user.is_simple):
                return False
    return True


def constant_loads(unchanging: Container[GlobalVariable]) -> Pattern:
    @pattern(Load)
    def load_of_constant(op: Load, rewrite: Rewriter) -> Value | None:
        """load(@unchanging + c) -> what its initializer has there."""
        found = known_address(op.pointer) if op.is_simple else None
        if found and found[0] in unchanging and (whole := found[0].initializer):
            return read_constant(op.module.layout, whole, found[1], op.type)
        return None

    return load_of_constant


@pattern(GetElementPtr)
def address_plus_nothing(op: GetElementPtr, rewrite: Rewriter) -> Value | None:
    """getelementptr p, 0, 0 -> p, if that has the same type."""
    same = op.pointer.type is op.type and all(uniform(index) == 0 for index in op.indices)
    return op.pointer if same else None


@pattern(Load, Store)
def direct_access(op: Load | Store, rewrite: Rewriter) -> Value | None:
    """An access at an address computed from a global and constants names that address itself."""
    pointer = op.pointer
    found = known_address(pointer) if op.is_simple else None
    if not found or pointer is found[0] or not _is_plain_memory(found[0]):
        return None
    variable, offset = found
    assert isinstance(pointer.type, PointerType)
    # A store to a constant's address space would not compile, though it may never run.
    movable = pointer.type.address_space == variable.address_space or type(op) is Load
    if offset == 0 and movable and pointer.type.pointee is variable.type.pointee:
        direct: Constant = variable
    elif isinstance(pointer, Constant):
        return None
    else:
        direct = _as_constant(pointer)
    op.set_operand(len(op.operands) - 1, direct)
    return op


def _as_constant(address: Value) -> Constant:
    """`known_address` found the chain short, and each index constant."""
    if isinstance(address, Constant):
        return address
    assert isinstance(address, (Cast, GetElementPtr))
    operands = map(_as_constant, address.operands)
    return ConstantExpr(address.opcode, address.type, operands, address.flags, address.detail)


def shorten_zero_initializers(module: Module) -> int:
    """[0, 0, 0] -> zeroinitializer."""
    found = [
        variable
        for variable in module.variables
        if isinstance(variable.value_type, (ArrayType, StructType, VectorType))
        and (value := variable.initializer)
        and type(value) is not Zero
        and value.is_zero
    ]
    for variable in found:
        variable.initializer = Zero(variable.value_type)
    return len(found)


PATTERNS = (address_plus_nothing, direct_access)
