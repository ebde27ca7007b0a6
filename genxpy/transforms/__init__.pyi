from .bodies import move_body as move_body
from .cloning import clone_blocks as clone_blocks, clone_function as clone_function
from .inlining import inline_call as inline_call
from .promotion import promote_allocas as promote_allocas
from .signatures import (
    add_parameter as add_parameter,
    change_result as change_result,
    drop_parameter as drop_parameter,
    retype_parameter as retype_parameter,
)
from .unrolling import unroll_loop as unroll_loop
