"""Visitors, passes, rules and rewrite patterns, and the plugin machinery that runs them."""

from genxpy.framework.auditing.rules import Rule
from genxpy.framework.auditing.running import audit
from genxpy.framework.blame import PassError
from genxpy.framework.hookspecs import hookimpl
from genxpy.framework.passes.base import Pass
from genxpy.framework.passes.manager import run_passes
from genxpy.framework.passes.runs import Run
from genxpy.framework.rewrite.driver import (
    Pattern,
    Rewriter,
    apply_patterns,
    is_removable,
    pattern,
    plugin_patterns,
)
from genxpy.framework.visitors.visitor import Visitor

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
