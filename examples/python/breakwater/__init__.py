"""A Breakwater client on redis-py. It shares caches and locks with the Node.js package."""

from .cache import Cache
from .lock import Lock, lock
from .scripts import Scripts

__all__ = ["Cache", "Lock", "Scripts", "lock"]
