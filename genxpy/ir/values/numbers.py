"""Converts between Python's numbers, LLVM's literals and bit patterns."""

from __future__ import annotations

import math
import struct

from genxpy.ir.values.types import (
    BFLOAT,
    DOUBLE,
    FLOAT,
    FP128,
    HALF,
    PPC_FP128,
    X86_FP80,
    FloatType,
)

HEX_PREFIXES = {HALF: "0xH", BFLOAT: "0xR", X86_FP80: "0xK", FP128: "0xL", PPC_FP128: "0xM"}
_DIGITS = 4000  # Python refuses to convert more than 4300 digits at once


def parse_integer(text: str) -> int:
    if len(text) <= _DIGITS:
        return int(text)
    low = int(text[-_DIGITS:])
    high = parse_integer(text[:-_DIGITS].lstrip("-") or "0")
    return int((high * 10**_DIGITS + low) * (-1 if text[0] == "-" else 1))


def integer_text(number: int) -> str:
    if number.bit_length() < 3 * _DIGITS:
        return str(number)
    high, low = divmod(abs(number), 10**_DIGITS)
    return "-" * (number < 0) + (integer_text(high) + str(low).zfill(_DIGITS)).lstrip("0")


def double_bits(value: float) -> int:
    return int.from_bytes(struct.pack("<d", value), "little")


def double_value(bits: int) -> float:
    value: float = struct.unpack("<d", bits.to_bytes(8, "little"))[0]
    return value


def widen(type: FloatType, bits: int) -> int:
    """The bits of the double that equals this half, bfloat, float or double; NaNs keep payloads."""
    if type is DOUBLE:
        return bits
    size = type.fraction_bits
    top = (1 << type.bits - 1 - size) - 1
    sign, exponent, fraction = bits >> type.bits - 1, bits >> size & top, bits & (1 << size) - 1
    if exponent == top:
        return sign << 63 | 0x7FF << 52 | fraction << 52 - size
    whole = fraction | (exponent > 0) << size
    return sign << 63 | double_bits(math.ldexp(whole, max(exponent, 1) - (top >> 1) - size))


def narrow(type: FloatType, double: int) -> int:
    """The bits of the nearest half, bfloat, float or double to a double's bits; ties go to even."""
    if type is DOUBLE:
        return double
    size = type.fraction_bits
    top = (1 << type.bits - 1 - size) - 1
    sign, value = double >> 63 << type.bits - 1, abs(double_value(double))
    if not math.isfinite(value):
        payload = (double & (1 << 52) - 1) >> 52 - size
        return sign | top << size | (payload or math.isnan(value) << size - 1)
    exponent = max(math.frexp(value)[1] - 1 + (top >> 1), 1) if value else 1
    whole = round(math.ldexp(value, size + (top >> 1) - exponent))
    return sign | min((exponent - 1 << size) + whole, top << size)


def float_text(type: FloatType, bits: int) -> str:
    """The literal that LLVM prints: decimal where six digits are exact, else hexadecimal."""
    if type not in (FLOAT, DOUBLE):
        return f"{HEX_PREFIXES[type]}{bits:0{type.bits // 4}X}"
    double = widen(type, bits)
    value = double_value(double)
    if math.isfinite(value) and float(text := f"{value:e}") == value:
        return text
    return f"0x{double:X}"
