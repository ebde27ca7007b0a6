"""Writes the SPIR-V grammar.json that we ship, and its licence, from the grammar of Khronos.

    python tools/generate_spirv_grammar.py [FOLDER]

FOLDER holds spirv.core.grammar.json; the default is where Debian's spirv-headers puts it.
"""

import argparse
import json
from pathlib import Path

HEADERS = Path("/usr/include/spirv/unified1")
PACKAGE = Path(__file__).resolve().parents[1] / "genxpy" / "formats" / "spirv"
KINDS = (
    "AccessQualifier", "AddressingModel", "BuiltIn", "Capability", "Decoration", "Dim",
    "ExecutionMode", "ExecutionModel", "FPDenormMode", "FPFastMathMode", "FPOperationMode",
    "FPRoundingMode", "FunctionControl", "FunctionParameterAttribute", "LinkageType",
    "LoopControl", "MemoryAccess", "MemoryModel", "MemorySemantics", "Scope", "StorageClass",
)  # fmt: skip
SETS = {
    "OpenCL.std": "extinst.opencl.std.100.grammar.json",
    "Debug": "extinst.nonsemantic.shader.debuginfo.100.grammar.json",
}
_LETTERS = {"IdResultType": "t", "IdResult": "r", "LiteralString": "s"}


def shape(operands):
    """A letter an operand: type, result, id, string or literal, with `?` or `*` after it."""
    letters = []
    for operand in operands:
        kind = operand["kind"]
        letter = _LETTERS.get(kind, "i" if kind.startswith(("Id", "PairId")) else "l")
        letters.append(letter + operand.get("quantifier", ""))
    return "".join(letters)


def entry(item, number, operands):
    if isinstance(number, str):
        number = int(number, 0)
    # What became part of SPIR-V by 1.4, the version that genxpy writes, needs no extension.
    in_core = item.get("version", "1.0") <= "1.4"
    extensions = [] if in_core else item.get("extensions", [])
    return [number, shape(operands), item.get("capabilities", []), extensions]


def instructions(grammar, prefix=""):
    return {
        item["opname"].removeprefix(prefix): entry(item, item["opcode"], item.get("operands", ()))
        for item in grammar["instructions"]
    }


def generate(folder):
    """The text of each generated file, by name."""

    def read(name):
        return json.loads((folder / name).read_text("utf-8"))

    core = read("spirv.core.grammar.json")
    tables = {"Op": instructions(core, "Op")}
    for kind in core["operand_kinds"]:
        if kind["kind"] in KINDS:
            tables[kind["kind"]] = {
                item["enumerant"]: entry(item, item["value"], item.get("parameters", ()))
                for item in kind["enumerants"]
            }
    notices = {"spirv.core.grammar.json": core["copyright"]}
    for name, file in SETS.items():
        tables[name], notices[file] = instructions(read(file)), read(file)["copyright"]

    def rows(table):
        return ",\n".join(f" {json.dumps(name)}: {json.dumps(row)}" for name, row in table.items())

    body = ",\n".join(f'"{kind}": {{\n{rows(table)}\n}}' for kind, table in tables.items())
    version = "{major_version}.{minor_version} revision {revision}".format(**core)
    licence = [
        f"grammar.json is generated from these files of Khronos's SPIRV-Headers ({version})",
        "by tools/generate_spirv_grammar.py.",
    ]
    for file, notice in notices.items():
        licence += ["", f"== {file} ==", "", *notice]
    return {"grammar.json": f"{{\n{body}\n}}\n", "grammar.LICENSE": "\n".join(licence) + "\n"}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=HEADERS)
    folder = parser.parse_args().folder
    if not (folder / "spirv.core.grammar.json").is_file():
        parser.error(f"no spirv.core.grammar.json in {folder}; install spirv-headers")
    for name, text in generate(folder).items():
        (PACKAGE / name).write_text(text, "utf-8")


if __name__ == "__main__":
    main()
