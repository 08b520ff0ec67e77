"""A renderer's threads and its driver survive neither a fork nor the interpreter's exit."""

import atexit
import os
import weakref
from typing import Protocol


class Closable(Protocol):
    def close(self) -> None: ...


#: The process that first started threads.
_owner: int | None = None
_open: "weakref.WeakSet[Closable]" = weakref.WeakSet()


def claim() -> None:
    """Call it before anything that may start threads."""
    global _owner
    _owner = _owner or os.getpid()
    if _owner != os.getpid():
        raise RuntimeError(
            "Proscenium cannot be used after a fork from a process that has used it: "
            'start this one with multiprocessing\'s "spawn" method, or fork first'
        )


def close_at_exit(scene: Closable) -> None:
    _open.add(scene)


@atexit.register
def _close_all() -> None:
    for scene in list(_open):
        scene.close()
