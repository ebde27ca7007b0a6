"""`vc-clone-indirect`: vISA calls a function either directly or indirectly, never both ways."""

from genxpy import Function, Module, Pass
from genxpy.analysis import call_sites, is_address_taken
from genxpy.transforms import clone_function


class CloneIndirect(Pass):
    """Make a function that others may call a stack call, and give its direct calls a copy."""

    name = "vc-clone-indirect"
    changes_on_purpose = ("attribute:CMStackCall",)
    direct_only: tuple[str, ...] = ()
    """Functions that are known to be called only directly."""

    def run(self, module: Module) -> None:
        kernels = {kernel.function for kernel in module.kernels}
        for function in module.functions:
            name = function.name or ""
            is_built_in = (
                function.operation or name.startswith("llvm.") or function.value_type.variadic
            )
            if is_built_in or function in kernels or name in self.direct_only:
                continue
            if is_address_taken(function) or not function.is_internal:
                if not function.is_declaration and call_sites(function):
                    self._give_a_copy(function)
                function.set_attribute("CMStackCall")

    def _give_a_copy(self, function: Function) -> None:
        copy = clone_function(function, f"{function.name or ''}_direct")
        copy.linkage = "internal"
        for call in call_sites(function):  # the copy's own, too
            if call.callee is function:
                call.set_operand(-1, copy)
        self.count("copies")
