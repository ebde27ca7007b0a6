from .cloning import clone_blocks as clone_blocks, clone_function as clone_function
from .inlining import inline_call as inline_call
from .promotion import promote_allocas as promote_allocas
from .unrolling import unroll_loop as unroll_loop
