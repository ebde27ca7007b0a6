"""Intel's lanewise intrinsics whose record holds its own formula. A new one goes here.

See docs/adding-an-intrinsic.md. Importing this must stay cheap, so a formula uses only the
operators and methods of its operands.
"""

from genxpy.genx.operation import Operation

RECORDS = (
    Operation(
        "llvm.genx.absi",
        "anyint",
        "$0 a",
        meaning=lambda a: a.is_negative().select(-a, a),
        summary="absolute value, wrapping",
    ),
    Operation(
        "llvm.genx.add3",
        "anyint",
        "anyint a, $1 b, $1 c",
        traits="commutative",
        requires="hasAdd3",
        meaning=lambda a, b, c: a + b + c,
        summary="a + b + c",
    ),
)
