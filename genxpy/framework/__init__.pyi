from .auditing.rules import Rule as Rule
from .running.audits import audit as audit
from .blame import PassError as PassError
from .markers import hookimpl as hookimpl
from .running.passes import Pass as Pass, run_passes as run_passes
from .passes.runs import Run as Run
from .rewrite.driver import (
    Pattern as Pattern,
    Rewriter as Rewriter,
    apply_patterns as apply_patterns,
    is_removable as is_removable,
    pattern as pattern,
    plugin_patterns as plugin_patterns,
)
from .visitors.visitor import Visitor as Visitor
