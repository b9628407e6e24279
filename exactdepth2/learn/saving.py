"""A learner in a file, or in a copy: its settings, and the examples from which it is rebuilt."""

import json
import re
from collections.abc import Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple, Self, cast

from flint import fmpq
from msgspec import Struct, structs

from exactdepth2 import limits
from exactdepth2.data.json_files import convert, json_at, require_format
from exactdepth2.data.layout import Layout
from exactdepth2.data.text import FileName
from exactdepth2.data.writer import FileKind, write
from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.learn.examples import Example, admits, takes
from exactdepth2.learn.settings import (
    Options,
    Settings,
    block_limit,
    options_of,
    resolve,
    resolve_batch,
)
from exactdepth2.learn.transfers import Transfer
from exactdepth2.rationals import brief, rational, text

FORMAT = "exactdepth2.learner"
SAVED_LEARNER = FileKind.marked("saved learner", f'"{FORMAT}"')

_NUMBERS = ("P", "C", "U", "delta", "rate", "max_blocks")
_FIXED = {*Options.__annotations__, "scale", "N", "d", "P", "C", "U"}


class _SavedSettings(Struct):
    model: Literal["depth2", "neuron", "batch"]
    transfer: str
    profile: str
    monotone: bool
    N: int
    d: int | None
    P: str | None
    C: str | None
    U: str
    delta: str | None
    rate: str
    max_blocks: str | None
    digits: int
    rule: str | None = None
    prior: str | None = None
    scale: str | None = None


class _SavedFile(Struct):
    settings: _SavedSettings
    own: list[str]
    trials: int | None
    xs: list[list[str]]
    ys: list[str]
    layout: object = None


class _Version1File(_SavedFile, kw_only=True):
    """All that it kept of a table: the names, three of the flags, and the settings' `scale`."""

    names: list[str] | None
    table: dict[str, str]


class Saved(NamedTuple):
    """`trials` is None for a batch learner. `code` has the settings that are the user's code."""

    settings: Settings
    layout: Layout
    examples: Sequence[Example]
    trials: int | None
    code: Options

    def to_json(self) -> dict[str, object]:
        return {
            "format": FORMAT,
            "version": 2,
            "settings": _settings_to_json(self.settings, is_batch=self.trials is None),
            "own": sorted(self.code),
            "layout": self.layout.to_json(),
            "trials": self.trials,
            "xs": [list(map(str, x)) for x, _ in self.examples],
            "ys": [str(y) for _, y in self.examples],
        }


def code_among(options: Options) -> Options:
    code = {name: options.get(name) for name in ("rule", "prior", "transfer")}
    if not isinstance(code["transfer"], Transfer):
        del code["transfer"]
    return cast(Options, {name: value for name, value in code.items() if value is not None})


def _settings_to_json(s: Settings, is_batch: bool) -> dict[str, object]:
    is_default = s.max_blocks == block_limit(None, s.N, s.d)
    settings = s.to_batch_json() | {"model": "batch"} if is_batch else s.to_json()
    return settings | {"max_blocks": None if is_default else text(s.max_blocks), "digits": s.digits}


def _number(written: str) -> fmpq:
    """One in our own form may have any length, so that whatever we write we can read."""
    return fmpq(written) if re.fullmatch("-?[0-9]+(/[1-9][0-9]*)?", written) else rational(written)


def read_saved(source: object, given: Options, is_batch: bool) -> Saved:
    """From a path or its JSON. Of the settings, `given` may change `digits` and `max_blocks`."""
    with json_at(source, limits.LEARNER_BYTES) as document:
        version = require_format(document, FORMAT, "saved learner", newest=2)
        file, code = convert(document, _SavedFile), code_among(given)
        if (file.settings.model == "batch") != is_batch:
            other = "an on-line learner, for " if is_batch else "a batch learner, for Batch"
            raise InputError(f"it holds {other}Learner.load")
        if file.own != sorted(code):
            raise InputError(
                f"it was saved with code of the user's own for {shown(file.own)}; "
                "no file holds code, so give just those settings again, to load in Python"
            )
        settings = _read_settings(file.settings, given, is_batch)
        layout = Layout.from_json(file.layout) if version > 1 else _old_layout(document)
        if layout.inputs != settings.N:
            raise InputError(f"its layout has {layout.inputs} inputs, not {settings.N}")
        examples = _read_examples(file, settings, is_batch)
        trials = None if is_batch else file.trials or 0
        untraced = 0 if trials is None else trials - len(examples)
        if untraced < 0 or (untraced and not settings.rule.is_mistake_driven):
            raise InputError(f"it has {len(examples):,} examples for {brief(trials)} trials")
        return Saved(settings, layout, examples, trials, code)


def _read_settings(saved: _SavedSettings, given: Options, is_batch: bool) -> Settings:
    stored = structs.asdict(saved)
    numbers: dict[str, Any] = {n: _number(stored[n]) for n in _NUMBERS if stored[n] is not None}
    options = options_of(stored | numbers) | Options(
        neuron=saved.model == "neuron", digits=saved.digits, max_blocks=numbers.get("max_blocks")
    )
    settings = (resolve_batch if is_batch else resolve)(saved.N, options | given)
    now = _settings_to_json(settings, is_batch)
    for name, value in stored.items():
        if now.get(name) != value and name not in ("digits", "max_blocks", "scale"):
            raise InputError(
                f"the learner was saved with {name} = {shown(value)}, not {shown(now.get(name))}; "
                "a learner's settings cannot change, so leave that one out"
            )
    return settings


def _read_examples(file: _SavedFile, settings: Settings, is_batch: bool) -> list[Example]:
    if len(file.xs) != len(file.ys) or any(len(x) != settings.N for x in file.xs):
        raise InputError(f'"xs" must have a pattern of {settings.N} inputs for each of "ys"')
    inputs = {written: _number(written) for written in set(chain.from_iterable(file.xs))}
    labels = {written: _number(written) for written in set(file.ys)}
    if not (is_batch or all(takes(settings, value) for value in inputs.values())):
        raise InputError('"xs" has an input that its settings do not allow')
    if not all(admits(settings, y) for y in labels.values()):
        raise InputError('"ys" has a label that its transfer does not allow')
    pairs = zip(file.xs, file.ys, strict=True)
    return [Example(tuple([inputs[written] for written in x]), labels[y]) for x, y in pairs]


def _old_layout(document: object) -> Layout:
    file = convert(document, _Version1File)
    N, scale = file.settings.N, file.settings.scale
    if file.names is not None and len(file.names) != N:
        raise InputError(f"it has {len(file.names)} names for {N} inputs")
    return Layout.from_version_1(
        N, file.names, file.table, None if scale is None else _number(scale)
    )


class Savable:
    """What both learners share: they are saved, copied and pickled as a `Saved`.

    Their own state is in slots, so `vars` holds only what users have put there.
    """

    __slots__ = ("__dict__", "__weakref__", "_made_from", "_path")
    _made_from: Saved
    _path: FileName | None
    """The file that it was loaded from."""

    def _restore(self, saved: Saved) -> None:
        self._made_from, self._path = saved, None

    def _saved(self) -> Saved:
        return self._made_from

    @property
    def settings(self) -> dict[str, object]:
        """The settings in use, with defaults filled in, as the commands' JSON gives them."""
        s, is_batch = self._made_from.settings, self._made_from.trials is None
        return (s.to_batch_json() if is_batch else s.to_json()) | self.layout.stated()

    @property
    def layout(self) -> Layout:
        """How it reads a table; `read_table` takes this as `like`."""
        return self._made_from.layout

    def save(self, path: FileName, *, complete: bool = True) -> None:
        """Write the learner to a JSON file, whole or not at all. `load` reads it.

        If its work is not `complete`, it replaces no learner but the one that it was loaded from,
        and goes to PATH.partial instead.
        """
        write(path, SAVED_LEARNER, self._content, complete=complete, continues=self._path)

    def _content(self) -> str:
        content = json.dumps(self._saved().to_json(), separators=(",", ":")) + "\n"
        if len(content) > limits.LEARNER_BYTES:
            raise LimitError(f"the learner is past the limit of {limits.LEARNER_BYTES:,} bytes")
        return content

    def __reduce__(self) -> tuple[Any, ...]:
        saved = self._saved()
        return self._rebuilt, (saved.to_json(), saved.code, saved.trials is None), vars(self)

    @classmethod
    def _rebuilt(cls, source: Any, given: Options, is_batch: bool, **placement: Any) -> Self:
        learner = cls.__new__(cls)
        learner._restore(read_saved(source, given, is_batch), **placement)
        learner._path = None if isinstance(source, dict) else source
        return learner

    def __setattr__(self, name: str, value: object) -> None:
        has_setter = name == "max_blocks" and hasattr(type(self), name)
        if name in _FIXED and not has_setter:
            raise AttributeError(f"{name} is fixed once a learner is made; give it to a new one")
        super().__setattr__(name, value)
