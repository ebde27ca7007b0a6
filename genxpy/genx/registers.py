"""The predefined registers, indexed by the number that `read.predef.reg` takes."""

PREDEFINED_REGISTERS = (
    "NULL", "X", "Y", "GROUP_ID_X", "GROUP_ID_Y", "GROUP_ID_Z", "TSC", "R0", "ARG", "RET", "FE_SP",
    "FE_FP", "HW_TID", "SR0", "CR0", "CE0", "DBG", "COLOR", "IMPL_ARG_BUF_PTR",
    "LOCAL_ID_BUF_PTR", "MSG0",
)  # fmt: skip
"""The registers' names, each at the number that `read.predef.reg` takes for it."""
