"""What meshes, textures, materials and shaders have in common: a change reaches every scene that uses them."""

import weakref
from collections.abc import Iterable
from typing import Protocol

from . import _native


class User(Protocol):
    def _notice(self, asset: "Asset") -> None:
        """Hears that an asset that it uses has changed."""


class Asset:
    __slots__ = ("__weakref__", "_is_edited", "_users")

    def __init__(self) -> None:
        self._users: weakref.WeakSet[User] = weakref.WeakSet()
        self._is_edited = False

    def _parts(self) -> Iterable["Asset"]:
        """The other assets that it uses."""
        return ()

    def _reads_time(self) -> bool:
        return False

    def _send(self, scene: _native.Scene) -> None:
        """Brings a scene's copy up to date."""

    def _changed(self) -> None:
        self._is_edited = True
        for user in list(self._users):
            user._notice(self)


class Assets:
    """The assets that one scene uses. However often one changes, it is sent once for each picture."""

    def __init__(self) -> None:
        self.stale: dict[Asset, None] = {}
        #: Whether any has ever changed with the scene's time.
        self.reads_time = False

    def _notice(self, asset: Asset) -> None:
        self.stale[asset] = None

    def adopt(self, asset: Asset) -> None:
        if self not in asset._users:
            asset._users.add(self)
            self.reads_time |= asset._reads_time()
            if asset._is_edited:
                self._notice(asset)
        for part in asset._parts():
            self.adopt(part)

    def send(self, scene: _native.Scene) -> None:
        while self.stale:
            asset, _ = self.stale.popitem()
            # A change may have given it new parts.
            self.adopt(asset)
            asset._send(scene)
