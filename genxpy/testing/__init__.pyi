from .checks import assert_refines as assert_refines
from .generate import random_program as random_program
