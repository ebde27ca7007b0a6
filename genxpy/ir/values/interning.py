"""One object for each distinct type and constant, so that `is` compares them."""

from __future__ import annotations

from typing import Any
from weakref import WeakValueDictionary

# Keys name their parts by id(): the entry holds its parts alive, and a key that held them would
# keep a whole module alive through any global or named type among them.
INTERNED: WeakValueDictionary[Any, Any] = WeakValueDictionary()
