"""LLVM's reserved words, by the part that they play."""

from genxpy.ir.containers.globals import LINKAGES
from genxpy.ir.instructions.computations import CAST_OPCODES, FLOAT_OPCODES, INTEGER_OPCODES


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FLAGS = _words(
    "nuw nsw exact disjoint nneg samesign inbounds nusw "
    "fast reassoc nnan ninf nsz arcp contract afn"
)
ORDERINGS = _words("unordered monotonic acquire release acq_rel seq_cst")
TAIL_KINDS = _words("tail musttail notail")
ASM_FLAGS = _words("sideeffect alignstack inteldialect unwind")
QUALIFIERS = LINKAGES | _words(
    "dso_local dso_preemptable default hidden protected dllimport dllexport"
)
VARIABLE_QUALIFIERS = QUALIFIERS | _words(
    "thread_local unnamed_addr local_unnamed_addr externally_initialized"
)
BINARY_OPCODES = INTEGER_OPCODES | FLOAT_OPCODES
EXPRESSION_OPCODES = (BINARY_OPCODES | CAST_OPCODES) | _words(
    "fneg icmp fcmp select getelementptr extractelement insertelement shufflevector "
    "extractvalue insertvalue"
)
OPCODES = EXPRESSION_OPCODES | _words(
    "freeze phi alloca load store fence cmpxchg atomicrmw call invoke callbr va_arg ret br switch "
    "indirectbr unreachable resume landingpad catchpad cleanuppad catchswitch catchret cleanupret"
)
CONSTANT_WORDS = _words(
    "true false null none undef poison zeroinitializer splat asm blockaddress ptrauth "
    "dso_local_equivalent no_cfi"
)
STATEMENT_WORDS = _words(
    "define declare attributes target source_filename module deplibs uselistorder uselistorder_bb"
)
STRING_CLAUSES = _words("section partition gc code_model")
BARE_CLAUSES = _words(
    "no_sanitize_address no_sanitize_hwaddress sanitize_memtag sanitize_address_dyninit"
)
CLAUSE_WORDS = _words("section partition comdat align gc prefix prologue personality")
NOT_ATTRIBUTES = (
    OPCODES | CONSTANT_WORDS | STATEMENT_WORDS | CLAUSE_WORDS | TAIL_KINDS | {"to", "addrspace"}
)
