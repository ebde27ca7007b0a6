"""The module's text as rows of the page, with its debug info marked so that it can fold away."""

from __future__ import annotations

import re
from collections.abc import Mapping

from genxpy.ir import Module
from genxpy.view.page import markup

_RECORD = re.compile(r"\s*(#dbg_|(tail )?call (\w+ )?void @llvm\.dbg\.)")
_NODE = re.compile(r"!\d+ = (distinct )?!(DI|\{(!\d+(, )?)+\})")


class Listing:
    def __init__(self, module: Module, classes: Mapping[int, str], remarks: Mapping[int, str]):
        has_debug_info = "llvm.dbg.cu" in module.named_metadata
        rows: list[str] = []
        nodes: list[str] = []  # thousands, in chunks of their own
        parts, self.folded, number = [], 0, 0
        while (text := module.source_line(number := number + 1)) is not None:
            is_node = has_debug_info and bool(_NODE.match(text)) and number not in remarks
            is_record = bool(_RECORD.match(text)) and number not in remarks
            self.folded += is_node or is_record
            words = "debug" if is_record else classes.get(number)
            kind = f' class="{words}"' if words else ""
            code = markup.text(text.rstrip())
            if rows if is_node else nodes:
                parts += [markup.chunks(rows), markup.chunks(nodes, "debug")]
                rows, nodes = [], []
            (nodes if is_node else rows).append(
                f'<div id="L{number}"{kind}><i>{number}</i><code>{code}</code></div>'
                f"{remarks.get(number, '')}\n"
            )
        self.html = "".join([*parts, markup.chunks(rows), markup.chunks(nodes, "debug")])
