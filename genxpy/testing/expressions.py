"""Random straight-line statements: arithmetic, casts and region chains, all fully defined."""

from __future__ import annotations

from genxpy.testing.draft import I1, I16, I32, Draft, Shape, Term, literal

Strides = tuple[int, int, int]

_PREDICATES = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
_FLOAT_PREDICATES = ("oeq", "une", "olt", "ole", "ugt", "oge")
_INTEGERS = ("i8", "i16", "i32", "i64")
_TRUE = Term("true", I1)


class Expressions:
    """Each method without parameters writes one statement, and puts its result in scope."""

    def __init__(self, draft: Draft, floats: bool) -> None:
        self.draft = draft
        self.rng = draft.rng
        self.floats = floats

    # Operands

    def constant(self, shape: Shape) -> Term:
        rng = self.rng
        edges = (0, 1, -1, 2, 3, 7, 8, 100, -128)
        count = 1 if rng.random() < 0.6 else shape.lanes
        return literal(shape, [rng.choice(edges) for _ in range(count)])

    def operand(self, shape: Shape) -> Term:
        alike = [term for term in self.draft.pool[-12:] if term.shape == shape]
        if alike and self.rng.random() < 0.7:
            return self.rng.choice(alike)
        return self.fit(self.draft.pick(), shape)

    def as_integers(self, term: Term) -> Term:
        """The bits of a float, but 0 for a NaN, whose bits LLVM leaves open."""
        if not term.shape.is_float:
            return term
        let, shape = self.draft.let, term.shape
        nan = let(Shape("i1", shape.lanes), f"fcmp uno {term}, {term.name}")
        clean = let(shape, f"select {nan}, {literal(shape, [0])}, {term}")
        return self._cast("bitcast", clean, Shape("i32", shape.lanes))

    def _cast(self, opcode: str, term: Term, shape: Shape) -> Term:
        return self.draft.let(shape, f"{opcode} {term} to {shape}")

    def _binary(self, opcode: str, lhs: Term, rhs: Term | int) -> Term:
        rhs = literal(lhs.shape, [rhs]) if isinstance(rhs, int) else rhs
        return self.draft.let(lhs.shape, f"{opcode} {lhs}, {rhs.name}")

    def fit(self, term: Term, shape: Shape) -> Term:
        """A value of this shape that depends on `term`."""
        let, have = self.draft.let, term.shape
        if have.lanes != shape.lanes:
            wanted = Shape(have.element, shape.lanes)
            if shape.lanes == 1:
                term = let(wanted, f"extractelement {term}, i32 {self.rng.randrange(have.lanes)}")
            else:
                if have.lanes == 1:
                    term = let(wanted, f"insertelement {wanted} undef, {term}, i32 0")
                first = self.rng.randrange(max(have.lanes - shape.lanes, 0) + 1)
                lanes = [(first + i) % have.lanes for i in range(shape.lanes)]
                mask = literal(Shape("i32", shape.lanes), lanes)
                term = let(wanted, f"shufflevector {term}, {term.shape} undef, {mask}")
        if term.shape == shape:
            return term
        term = self.as_integers(term)
        if shape.is_float:
            return self._cast("sitofp", term, shape)
        if term.shape == shape:
            return term
        widen = self.rng.choice(("zext", "sext"))
        return self._cast("trunc" if term.shape.bits > shape.bits else widen, term, shape)

    def condition(self, shape: Shape) -> Term:
        rng = self.rng
        if rng.random() < 0.15:
            return literal(shape, [rng.randrange(2) for _ in range(rng.choice((1, shape.lanes)))])
        lhs = self.draft.pick()
        lhs = self.fit(lhs, Shape(lhs.shape.element, shape.lanes))
        rhs = self.constant(lhs.shape) if rng.random() < 0.5 else self.operand(lhs.shape)
        if lhs.shape.is_float:
            test = self.draft.let(shape, f"fcmp {rng.choice(_FLOAT_PREDICATES)} {lhs}, {rhs.name}")
        else:
            predicate = rng.choice(_PREDICATES)
            if predicate in ("eq", "ne") or rng.random() < 0.5:  # keep both outcomes likely
                lhs, rhs = self._binary("and", lhs, 3), literal(lhs.shape, [rng.randrange(3)])
            test = self.draft.let(shape, f"icmp {predicate} {lhs}, {rhs.name}")
        return self._binary("xor", test, 1) if rng.random() < 0.2 else test

    def combine(self, lhs: Term, rhs: Term) -> Term:
        opcodes = ("fadd", "fsub", "fmul") if lhs.shape.is_float else ("add", "add", "sub", "xor")
        return self._binary(self.rng.choice(opcodes), lhs, rhs)

    # Arithmetic

    def arithmetic(self) -> None:
        rng, lhs = self.rng, self.as_integers(self.draft.pick())
        shape = lhs.shape
        rhs = self.constant(shape) if rng.random() < 0.4 else self.operand(shape)
        kind = rng.random()
        if kind < 0.6:
            result = self._binary(rng.choice(("add", "sub", "mul", "and", "or", "xor")), lhs, rhs)
        elif kind < 0.75:
            amount = self._binary("and", rhs, 7) if rng.random() < 0.4 else rng.randrange(8)
            result = self._binary(rng.choice(("shl", "lshr", "ashr")), lhs, amount)
        elif kind < 0.87:
            divisor: Term | int = rng.choice((1, 2, 3, 8))
            if rng.random() < 0.4:
                divisor = self._binary("or", self._binary("and", rhs, 15), 1)
            result = self._binary(rng.choice(("udiv", "sdiv", "urem", "srem")), lhs, divisor)
        else:  # small operands, for which the flags hold
            small = self._binary("and", lhs, 7)
            opcode = rng.choice(("add nsw", "add nuw", "mul nuw nsw", "sub nsw", "shl nuw"))
            result = self._binary(opcode, small, rng.randrange(4))
        self.draft.keep(result)

    def identity(self) -> None:
        """A shape that a canonicalizer looks for."""
        rng, x, binary = self.rng, self.as_integers(self.draft.pick()), self._binary
        kind = rng.randrange(4)
        if kind == 0:
            first, second = rng.choice((("add", "sub"), ("sub", "add"), ("xor", "xor")))
            y = self.operand(x.shape)
            result = binary(second, binary(first, x, y), y)
        elif kind == 1:
            opcode = rng.choice(("add", "mul", "and", "or", "xor"))
            result = binary(opcode, binary(opcode, x, self.constant(x.shape)), rng.randint(-2, 5))
        elif kind == 2:
            result = binary(rng.choice(("sub", "and", "or", "xor")), x, x)
        else:
            opcode = rng.choice(("add", "sub", "mul", "and", "or", "xor"))
            result = binary(opcode, x, rng.choice((0, 1, -1)))
        self.draft.keep(result)

    def float_arithmetic(self) -> None:
        term = self.draft.pick()
        shape = Shape("float", min(term.shape.lanes, 32))
        lhs = self.fit(term, shape)
        rhs = self.constant(shape) if self.rng.random() < 0.4 else self.operand(shape)
        result = self._binary(self.rng.choice(("fadd", "fsub", "fmul", "fdiv")), lhs, rhs)
        if self.rng.random() < 0.2:
            result = self.draft.let(shape, f"fneg {result}")
        self.draft.keep(result)

    def select(self) -> None:
        first = self.draft.pick()
        second = self.operand(first.shape)
        test = self.condition(Shape("i1", self.rng.choice((1, first.shape.lanes))))
        self.draft.keep(self.draft.let(first.shape, f"select {test}, {first}, {second}"))

    def resize(self) -> None:
        term = self.draft.pick()
        for _ in range(self.rng.randint(1, 2)):
            fitting = [e for e in _INTEGERS if Shape(e, term.shape.lanes).bytes <= 128]
            term = self.fit(term, Shape(self.rng.choice(fitting), term.shape.lanes))
        self.draft.keep(term)

    # Moves

    def shuffle(self) -> None:
        rng, first = self.rng, self.draft.pick(2)
        second, have = self.operand(first.shape), first.shape.lanes
        count = rng.choice([n for n in (2, 4, 8, 16) if n <= have])
        lanes = [rng.randrange(2 * have) for _ in range(count)]
        if rng.random() < 0.5:
            (vstride, width, stride), span = self._strides(have, count, write=False)
            start = rng.randrange(have - span + 1)
            lanes = [start + i // width * vstride + i % width * stride for i in range(count)]
        text = f"shufflevector {first}, {second}, {literal(Shape('i32', count), lanes)}"
        self.draft.keep(self.draft.let(Shape(first.shape.element, count), text))

    def move_element(self) -> None:
        vector = self.draft.pick(2)
        element = self.operand(Shape(vector.shape.element))
        index = Term(str(self.rng.randrange(vector.shape.lanes)), I32)
        if self.rng.random() < 0.3:
            index = self._binary("and", self.operand(I32), vector.shape.lanes - 1)
        self.draft.keep(self.draft.let(vector.shape, f"insertelement {vector}, {element}, {index}"))

    def bitcast(self) -> None:
        term = self.as_integers(self.draft.pick())
        elements = [*_INTEGERS, *["float"] * self.floats]
        fitting = [e for e in elements if Shape(e).bytes <= term.shape.bytes]
        element = Shape(self.rng.choice(fitting))
        shape = Shape(element.element, term.shape.bytes // element.bytes)
        self.draft.keep(self._cast("bitcast", term, shape))

    # Regions

    def _strides(self, whole: int, count: int, *, write: bool) -> tuple[Strides, int]:
        """The strides of a region of `count` lanes that fits, and how many lanes it spans."""
        rng = self.rng
        for _ in range(6):
            width = rng.choice([count, *(n for n in (1, 2, 4, 8, 16) if n <= count)])
            stride = rng.choice((1, 1, 1, 2, 4) if write else (0, 1, 1, 1, 2, 4))
            vstride = 0 if width == count else width * stride * rng.choice((1, 2, 4))
            if not write and width < count and rng.random() < 0.3:
                vstride = rng.choice((0, 1, 2))
            span = (count // width - 1) * vstride + (width - 1) * stride + 1
            if span <= whole:
                return (vstride, width, stride), span
        return (0, count, 1), count

    def _offset(self, shape: Shape, room: int, rows: int = 1) -> Term:
        """A byte offset of at most `room` lanes: constant, disguised or variable."""
        rng, size = self.rng, shape.bits // 8
        kind, offsets = rng.random(), Shape("i16", rows)
        start = literal(offsets, [rng.randint(0, room) * size for _ in range(rows)])
        if kind < 0.65:
            return start
        if kind < 0.75:
            return self._binary("add", start, 0)
        most = (1 << (room + 1).bit_length() - 1) - 1
        offset = self._binary("mul", self._binary("and", self.operand(offsets), most), size)
        spare = rng.randint(0, room - most)
        return self._binary("add", offset, spare * size) if spare else offset

    def _place(self, whole: Shape, count: int, *, write: bool) -> tuple[Strides, Term]:
        strides, span = self._strides(whole.lanes, count, write=write)
        _, width, stride = strides
        if not write and width < count and self.rng.random() < 0.1:
            room = whole.lanes - (width - 1) * stride - 1
            return (0, width, stride), self._offset(whole, room, count // width)
        return strides, self._offset(whole, whole.lanes - span)

    def _count(self, whole: Shape) -> int:
        return self.rng.choice([n for n in (1, 2, 4, 4, 8, 8, 16, 32) if n <= whole.lanes])

    def read_region(self, source: Term, count: int, strides: Strides, offset: Term) -> Term:
        part = Shape(source.shape.element, count)
        types = ".".join(shape.mangled for shape in (part, source.shape, offset.shape))
        name = f"rdregion{'f' if part.is_float else 'i'}.{types}"
        numbers = [Term(str(number), I32) for number in strides]
        return self.draft.call(part, name, source, *numbers, offset, Term("undef", I32))

    def write_region(
        self, old: Term, new: Term, strides: Strides, offset: Term, mask: Term = _TRUE
    ) -> Term:
        types = ".".join(term.shape.mangled for term in (old, new, offset, mask))
        name = f"wrregion{'f' if new.shape.is_float else 'i'}.{types}"
        numbers = [Term(str(number), I32) for number in strides]
        return self.draft.call(old.shape, name, old, new, *numbers, offset, Term("0", I32), mask)

    def _mask(self, count: int) -> Term:
        masked = count > 1 and self.rng.random() < 0.25
        return self.condition(Shape("i1", count)) if masked else _TRUE

    def read(self) -> None:
        source = self.draft.pick(2)
        count = self._count(source.shape)
        place = self._place(source.shape, count, write=False)
        self.draft.keep(self.read_region(source, count, *place))

    def write_into(self, old: Term, source: Term) -> Term:
        count = self._count(old.shape)
        new = self.fit(source, Shape(old.shape.element, count))
        place = self._place(old.shape, count, write=True)
        return self.write_region(old, new, *place, self._mask(count))

    def write(self) -> None:
        self.draft.keep(self.write_into(self.draft.pick(2), self.draft.pick()))

    def update(self) -> None:
        """`x.select(...).select(...) op= y`, as a front end spells it."""
        inner = self.draft.pick(2)
        nest: list[tuple[Term, tuple[Strides, Term]]] = []
        while inner.shape.lanes > 1 and len(nest) < 3 and (not nest or self.rng.random() < 0.5):
            count = self._count(inner.shape)
            place = self._place(inner.shape, count, write=True)
            nest.append((inner, place))
            inner = self.read_region(inner, count, *place)
        if self.rng.random() < 0.85:
            inner = self.combine(inner, self.operand(inner.shape))
        for old, place in reversed(nest):
            inner = self.write_region(old, inner, *place, self._mask(inner.shape.lanes))
        self.draft.keep(inner)

    def fill(self) -> None:
        """An undefined vector, written piece by piece in any order."""
        first = self.draft.pick()
        part = Shape(first.shape.element, min(first.shape.lanes, 4))
        pieces = self.rng.choice((2, 4))
        whole = Term("undef", Shape(part.element, part.lanes * pieces))
        for piece in self.rng.sample(range(pieces), pieces):
            offset = Term(str(piece * part.bytes), I16)
            whole = self.write_region(whole, self.operand(part), (0, part.lanes, 1), offset)
        self.draft.keep(whole)
