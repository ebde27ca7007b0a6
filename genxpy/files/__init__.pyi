from .loading import (
    load as load,
    load_bytes as load_bytes,
    parse as parse,
    read_bytes as read_bytes,
)
from .saving import save as save, to_bytes as to_bytes, write_atomically as write_atomically
from .verifying import verify as verify
