"""What both learners share: saving, copying and pickling, all through the stored form."""

from typing import Any, ClassVar, Self

from exactdepth2.learn.saving import Path, Stored, from_json
from exactdepth2.learn.settings import Options

_SETTINGS = {*Options.__annotations__, "scale", "N", "d", "P", "C", "U"}


class Keepable:
    _IS_BATCH: ClassVar[bool]
    _OWN_FIELDS: ClassVar[set[str]]
    """The attributes that `_restore` makes. Any others are the user's."""

    def save(self, path: Path) -> None:
        """Write the learner to a JSON file, whole or not at all. `load` reads it."""
        self._stored().save(path)

    def _stored(self) -> Stored:
        raise NotImplementedError

    def _restore(self, stored: Stored) -> None:
        raise NotImplementedError

    @classmethod
    def _unpickle(cls, document: dict[str, Any], code: Options) -> Self:
        learner = cls.__new__(cls)
        learner._restore(from_json(document, code, cls._IS_BATCH))
        return learner

    def __reduce__(self) -> tuple[Any, ...]:
        stored = self._stored()
        others = {name: v for name, v in vars(self).items() if name not in self._OWN_FIELDS}
        return self._unpickle, (stored.to_json(), stored.code), others

    def __setattr__(self, name: str, value: object) -> None:
        # A user's subclass may keep what it likes under these names.
        is_ours = Keepable in type(self).__bases__
        if is_ours and name in _SETTINGS and not hasattr(type(self), name):
            raise AttributeError(f"{name} is fixed once a learner is made; give it to a new one")
        super().__setattr__(name, value)
