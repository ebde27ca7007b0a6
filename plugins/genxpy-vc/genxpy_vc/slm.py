"""`vc-slm`: gives each variable in shared local memory its offset."""

from collections.abc import Iterable

from genxpy import Call, Function, GenxpyError, Module, Pass, Value, ir
from genxpy.analysis import is_address_taken, reachable_functions
from genxpy.transforms import edit_kernel, replace_uses_in

_LOCAL = 3
_OWORD = 16
_NOT_NULL = 1 << 28  # stands for offset 0, which LLVM would take for a null pointer


class Slm(Pass):
    """Lay out each kernel's shared local memory, and state its size."""

    name = "vc-slm"

    def run(self, module: Module) -> None:
        offsets: dict[tuple[Function, ir.GlobalVariable], int] = {}
        requests: dict[Call, None] = {}
        variables = [v for v in module.variables if v.address_space == _LOCAL]
        align = {v: v.align or module.layout.alignment(v.value_type) for v in variables}
        for kernel in module.kernels:
            functions, size = reachable_functions(kernel.function), kernel.slm_bytes
            for op in (op for function in functions for op in function.instructions):
                if isinstance(op, Call) and op.callee_name == "llvm.genx.slm.init":
                    if (asked := ir.as_int(op.operand("bytes"))) is None:
                        raise GenxpyError("the size for slm.init must be a constant", op.location)
                    size, requests[op] = max(size, asked), None
            for variable in sorted(variables, key=lambda variable: -align[variable]):
                users = {op.function for op in variable.users if isinstance(op, ir.Instruction)}
                if mine := [function for function in functions if function in users]:
                    start = size + -size % align[variable]
                    size = start + module.layout.size(variable.value_type)
                    for function in mine:
                        if offsets.setdefault((function, variable), start) != start:
                            problem = f"{function.label} needs {variable.label} at two offsets"
                            raise GenxpyError(f"{problem}; inline it first", function.location)
            # The runtime puts the buffer of the first such argument just after the rest.
            for argument in kernel.function.arguments:
                if (
                    isinstance(argument.type, ir.PointerType)
                    and argument.type.address_space == _LOCAL
                ):
                    size += -size % max(_OWORD, int(argument.attributes.get("align") or 1))
                    argument.replace_uses_with(_pointer(size, argument.type))
                    break
            if size != kernel.slm_bytes:
                edit_kernel(kernel, slm_bytes=size)
        for (function, variable), offset in offsets.items():
            replace_uses_in(function, variable, _pointer(offset, variable.type))
            self.count("placed")
        ir.erase_all(requests)
        self._warn_of_other_uses(module, dict.fromkeys(variable for _, variable in offsets))

    def _warn_of_other_uses(self, module: Module, placed: Iterable[ir.GlobalVariable]) -> None:
        """No kernel is known for what is reached through a pointer, and so no offset."""
        roots = filter(is_address_taken, module.definitions)
        indirect = {function for root in roots for function in reachable_functions(root)}
        for variable in placed:
            for user in variable.users:
                if isinstance(user, ir.Instruction) and user.function not in indirect:
                    continue  # it never runs
                if not (user.name or "").startswith("llvm."):
                    self.warn(user, f"{variable.label} gets an offset elsewhere, but not here")


def _pointer(offset: int, type: ir.Type) -> Value:
    return ir.constant_expression("inttoptr", offset or _NOT_NULL, type=type)
