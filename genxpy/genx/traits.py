"""The traits that an operation's record may state, and what each one says."""

TRAITS = {
    # What it computes
    "lanewise": "each result lane depends on that lane of the operands, and on scalar operands",
    "commutative": "its first two operands may change places",
    "moves-lanes": "it only rearranges the lanes or bytes of its operands",
    "reduction": "it combines all lanes of a vector into one",
    "copy": "its result is its first operand",
    "converts": "its result has by custom another type than its operands",
    "sign-bit": "it changes only a float's sign, and so keeps the bits of a NaN",
    "hides-bfloat": "its 16-bit lanes hold bfloats, whatever their type says",
    "division": "a zero in its second operand is undefined behaviour",
    "makes-poison": "it can give poison for defined operands, even without flags",
    "dpas": "it multiplies matrices on the systolic array",
    # What else it does
    "side-effects": "it does something that its memory effect does not cover",
    "may-not-return": "Intel's definition does not promise that it returns",
    "convergent": "it matters which other threads reach it",
    "barrier": "it waits for, or signals to, all threads of a group",
    "atomic": "it is an atomic access to memory",
    "raw-send": "its descriptor operands say which message it sends",
    "copies-memory": "it copies bytes from `source` to `address`",
    "lifetime": "it marks where private memory comes into use or goes out of it",
    "breakpoint": "it stops in a debugger, and does nothing without one",
    "hint": "it only informs an optimiser",
    "debug": "it only informs a debugger, and keeps nothing alive",
    # How the compiler treats it
    # IGC puts most of these beside their one user, and `dpasw` works with another thread.
    "placed": "each call stands where it does on purpose, so equal ones must not be merged",
    "pinned": "a rewrite must leave it alone",
    "register": "it reads or writes a register by name, which pins the users of its value",
    "simd-flow": "it switches lanes on or off",
    "simd-branch": "a branch on it masks the lanes of the code that it guards",
    "late": "only the last passes of Intel's compiler make it",
    "translated": "targets that lack it get an equivalent from the compiler",
    "retired": "Intel has removed it",
    # How its result differs between threads, whatever its operands
    "uniform": "it gives the same in every thread",
    "local-id": "it gives the thread's local id",
    "global-id": "it gives the thread's global id",
    "group-id": "it gives the group's id",
    "thread-id": "it gives an id of the hardware thread",
    "clock": "it gives the time",
    "thread-state": "it gives part of the thread's own state",
    "private-memory": "it reads memory that each thread has of its own",
    "private-address": "it gives an address in the thread's own memory",
}
