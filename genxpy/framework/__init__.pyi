from .auditing.rules import Rule as Rule
from .auditing.running import audit as audit
from .blame import PassError as PassError
from .hookspecs import hookimpl as hookimpl
from .passes.base import Pass as Pass
from .passes.manager import run_passes as run_passes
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
