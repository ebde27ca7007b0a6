"""Visitors, passes, rules and rewrite patterns, and the plugin machinery that runs them."""

from genxpy.framework.auditing import audit
from genxpy.framework.blame import PassError
from genxpy.framework.hookspecs import hookimpl
from genxpy.framework.manager import run_passes
from genxpy.framework.passes import Pass
from genxpy.framework.rewrite import (
    Pattern,
    Rewriter,
    apply_patterns,
    is_removable,
    pattern,
    plugin_patterns,
)
from genxpy.framework.rules import Rule
from genxpy.framework.runs import Run
from genxpy.framework.visitor import Visitor

__all__ = [
    "Pass",
    "PassError",
    "Pattern",
    "Rewriter",
    "Rule",
    "Run",
    "Visitor",
    "apply_patterns",
    "audit",
    "hookimpl",
    "is_removable",
    "pattern",
    "plugin_patterns",
    "run_passes",
]
