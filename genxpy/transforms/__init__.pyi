from .bodies import move_body as move_body
from .cloning import clone_blocks as clone_blocks, clone_function as clone_function
from .expressions import expand_constants as expand_constants, replace_uses_in as replace_uses_in
from .inlining import inline_call as inline_call
from .kernels import (
    edit_kernel as edit_kernel,
    edit_kernel_argument as edit_kernel_argument,
    erase_kernel as erase_kernel,
)
from .promotion import promote_allocas as promote_allocas
from .signatures import (
    add_parameter as add_parameter,
    can_change_signature as can_change_signature,
    change_result as change_result,
    drop_parameter as drop_parameter,
    forget_memory_effects as forget_memory_effects,
    retype_parameter as retype_parameter,
)
from .unrolling import unroll_loop as unroll_loop
