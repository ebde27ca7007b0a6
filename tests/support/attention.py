"""Writes a kernel that is shaped like a production attention kernel, and fills most registers.

It keeps a tile of scores and a tile of sums in a loop over keys. It updates them block by block
with `dpas2` and row by row with a softmax, through nested regions as a front end spells them.
"""

VARIANTS = {
    "unrolled": {},
    "unrolled, nearly full": {"blocks": 4, "sums": 9},
    "unrolled, at the limit": {"blocks": 4, "sums": 10},
    "unrolled, at the limit, wider": {"blocks": 6, "sums": 8},
    "unrolled, at the limit, by rows": {"blocks": 6, "sums": 8, "piece": 16},
    "unrolled, over the limit": {"blocks": 4, "sums": 11},
    "rows in loops": {"rolled": True},
    "rows in loops, at the limit": {"rolled": True, "blocks": 4, "sums": 8},
    "rows in loops, over the limit": {"rolled": True, "blocks": 4, "sums": 9},
}
_SIZES = {"float": 4, "half": 2, "i32": 4}
_MANGLED = {"float": "f32", "half": "f16", "i32": "i32"}
_BLOCK = 128  # 8 rows of 16


class _Writer:
    """A value is its name, its lanes and its element type."""

    def __init__(self):
        self.lines, self.declarations, self.block = [], {}, "entry"

    def emit(self, lanes, element, code):
        self.lines.append(f"  %t{len(self.lines)} = {code}")
        return f"%t{len(self.lines) - 1}", lanes, element

    def number(self, code):
        return self.emit(0, "", code)[0]

    def call(self, result, name, overloads, arguments):
        suffix = [f"v{n}{_MANGLED.get(e, e)}" if n else e for n, e in overloads]
        name, type = ".".join([f"@llvm.genx.{name}", *suffix]), _type(result) if result else "void"
        types = [a[: a.index(">") + 1] if a[0] == "<" else a.split()[0] for a in arguments]
        self.declarations[f"declare {type} {name}({', '.join(types)})"] = None
        code = f"call {type} {name}({', '.join(arguments)})"
        return self.emit(*result, code) if result else self.lines.append(f"  {code}")

    def offset(self, start, element):
        if isinstance(start, int):
            return f"i16 {start * _SIZES[element]}"
        narrow = self.number(f"trunc i32 {start} to i16")
        return f"i16 {self.number(f'mul i16 {narrow}, {_SIZES[element]}')}"

    def read(self, whole, count, start, shape=None):
        strides = [f"i32 {n}" for n in shape or (0, count, 1)]
        result, stem = (count, whole[2]), "rdregion" + "fi"[whole[2] == "i32"]
        arguments = [_typed(whole), *strides, self.offset(start, whole[2]), "i32 0"]
        return self.call(result, stem, [result, whole[1:], (0, "i16")], arguments)

    def write(self, whole, part, start, shape=None):
        strides, count = [f"i32 {n}" for n in shape or (0, part[1], 1)], part[1]
        mask = f"<{count} x i1> <{', '.join(['i1 true'] * count)}>"
        arguments = [_typed(whole), _typed(part), *strides, self.offset(start, whole[2]), "i32 0"]
        overloads = [whole[1:], part[1:], (0, "i16"), (count, "i1")]
        return self.call(
            whole[1:], "wrregion" + "fi"[whole[2] == "i32"], overloads, [*arguments, mask]
        )

    def binary(self, opcode, a, b):
        return self.emit(*a[1:], f"{opcode} {_typed(a)}, {b[0]}")

    def cast(self, opcode, value, lanes, element):
        return self.emit(lanes, element, f"{opcode} {_typed(value)} to {_type((lanes, element))}")

    def address(self, base, offset):
        return f"i64 {self.number(f'add i64 {base}, {offset}')}"

    def load(self, base, first, lanes):
        """A tile, filled from `undef` in rows of 32 words."""
        tile, row = ("undef", lanes, "i32"), (32, "i32")
        for at in range(0, lanes, 32):
            where = self.address(base, 4 * (first + at))
            tile = self.write(tile, self.call(row, "svm.block.ld", [row, (0, "i64")], [where]), at)
        return tile

    def dpas(self, sums, b, a):
        arguments = [*map(_typed, (sums, b, a)), *[f"i32 {n}" for n in (10, 10, 8, 8, 0, 0)]]
        return self.call(sums[1:], "dpas2", [sums[1:], sums[1:], b[1:], a[1:]], arguments)

    def loop(self, trips, carried, body):
        """`body(i, *values)` gives the next values."""
        head, before, at = f"loop{len(self.lines)}", self.block, len(self.lines)
        self.lines += [f"  br label %{head}\n{head}:", ""]
        self.block = head
        phis = [(f"%{head}.{i}", *value[1:]) for i, value in enumerate(carried)]
        results = body(f"%{head}.i", *phis)
        rows = [("i32", f"%{head}.i", 0, f"%{head}.next")]
        rows += [
            (_type(p[1:]), p[0], a[0], b[0]) for p, a, b in zip(phis, carried, results, strict=True)
        ]
        self.lines[at + 1] = "\n".join(
            f"  {name} = phi {type} [{first}, %{before}], [{again}, %{self.block}]"
            for type, name, first, again in rows
        )
        self.lines.append(f"  %{head}.next = add i32 %{head}.i, 1")
        more = self.number(f"icmp ult i32 %{head}.next, {trips}")
        self.lines.append(f"  br i1 {more}, label %{head}, label %{head}.end\n{head}.end:")
        self.block = f"{head}.end"
        return results


def _type(shape):
    return f"<{shape[0]} x {shape[1]}>"


def _typed(value):
    return f"{_type(value[1:])} {value[0]}"


def attention(blocks=2, sums=4, rolled=False, piece=32):
    """The scores are `blocks` blocks of 8 x 16 floats, and the sums are `sums` such blocks.

    The scores are converted to half in pieces of `piece` lanes.
    """
    w = _Writer()

    def update_rows(tile, count, start, change):
        """Row `start / 16` of each block, as a 2D select spells it."""
        for block in range(count):
            part = w.read(tile, _BLOCK, block * _BLOCK)
            part = w.write(part, change(w.read(part, 16, start)), start)
            tile = w.write(tile, part, block * _BLOCK)
        return tile

    def softmax_row(row, scores, total, peaks):
        start = row * 16 if isinstance(row, int) else w.number(f"mul i32 {row}, 16")
        peak = w.read(w.read(scores, _BLOCK, 0), 16, start)
        for block in range(1, blocks):
            peak = w.binary("fadd", peak, w.read(w.read(scores, _BLOCK, block * _BLOCK), 16, start))
        while peak[1] > 1:
            half = peak[1] // 2
            peak = w.binary("fadd", w.read(peak, half, 0), w.read(peak, half, half))
        scale = w.read(w.binary("fsub", w.read(peaks, 1, row), peak), 16, 0, (0, 16, 0))
        peaks, spread = w.write(peaks, peak, row), w.read(peak, 16, 0, (0, 16, 0))

        def exp(part):
            part = w.binary("fsub", part, spread)
            return w.call(part[1:], "exp", [part[1:]], [_typed(part)])

        scores = update_rows(scores, blocks, start, exp)
        return scores, update_rows(total, sums, start, lambda p: w.binary("fmul", p, scale)), peaks

    def step(i, total, peaks):
        wide = w.number(f"zext i32 {i} to i64")
        keys = w.number(f"add i64 %in, {w.number(f'shl i64 {wide}, 14')}")
        scores = ("zeroinitializer", blocks * _BLOCK, "float")
        for block in range(blocks):
            part = w.read(scores, _BLOCK, block * _BLOCK)
            part = w.dpas(part, w.load(keys, block * _BLOCK, _BLOCK), w.read(queries, 64, 0))
            scores = w.write(scores, part, block * _BLOCK)
        state = scores, total, peaks
        if rolled:
            state = w.loop(8, state, softmax_row)
        for row in range(0 if rolled else 8):
            state = softmax_row(row, *state)
        scores, total, peaks = state
        halves = ("undef", blocks * _BLOCK, "half")
        for at in range(0, blocks * _BLOCK, piece):
            halves = w.write(
                halves, w.cast("fptrunc", w.read(scores, piece, at), piece, "half"), at
            )
        words = w.cast("bitcast", halves, blocks * 64, "i32")
        for block in range(sums):
            part = w.read(total, _BLOCK, block * _BLOCK)
            for k in range(blocks):
                values = w.load(keys, (8 + block * blocks + k) * _BLOCK, _BLOCK)
                part = w.dpas(part, values, w.read(words, 64, k * 64))
            total = w.write(total, part, block * _BLOCK)
        return total, peaks

    queries = w.load("%out", 0, 64)
    start = [("zeroinitializer", sums * _BLOCK, "float"), ("zeroinitializer", 8, "float")]
    total, _ = w.loop("%keys", start, step)
    for at in range(0, sums * _BLOCK, 32):
        row = w.read(total, 32, at)
        w.call(
            None, "svm.block.st", [(0, "i64"), row[1:]], [w.address("%out", 4 * at), _typed(row)]
        )
    body, declarations = "\n".join(w.lines), "\n".join(w.declarations)
    return f"""target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
target triple = "genx64-unknown-unknown"
define dllexport spir_kernel void @k(i64 %in, i64 %out, i32 %keys) #0 {{
entry:
{body}
  ret void
}}
{declarations}
attributes #0 = {{ "CMGenxMain" "oclrt"="1" }}
!genx.kernels = !{{!0}}
!genx.kernel.internal = !{{!4}}
!0 = !{{void (i64, i64, i32)* @k, !"k", !1, i32 0, !2, !1, !3, i32 0}}
!1 = !{{i32 0, i32 0, i32 0}}
!2 = !{{i32 64, i32 72, i32 80}}
!3 = !{{!"svmptr_t", !"svmptr_t", !""}}
!4 = !{{void (i64, i64, i32)* @k, null, null, null, null}}
"""
