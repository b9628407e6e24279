"""A learner in a file: its settings, and the examples from which it is rebuilt."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import Any, NamedTuple, cast

from exactdepth2 import limits
from exactdepth2.data.frames import Form
from exactdepth2.data.json_files import read_json, require_replaceable, write_whole
from exactdepth2.data.scales import read_scale
from exactdepth2.data.text import source_name
from exactdepth2.errors import InputError, LimitError, located, shown
from exactdepth2.learn.engine.run import Run
from exactdepth2.learn.examples import Example, read_batch, read_label, read_pattern
from exactdepth2.learn.settings import Options, Settings, options_of, resolve
from exactdepth2.learn.transfers import Transfer
from exactdepth2.progress import track
from exactdepth2.rationals import integer, rational, sequence, text

FORMAT = "exactdepth2.learner"
Path = str | PathLike[str]

_KEYS = {"settings": dict, "own": list, "table": dict, "xs": list, "ys": list}
_SETTINGS = ("model", "transfer", "profile", "monotone", "N", "d", "P", "C", "U", "delta", "rate")


def code_among(options: Options) -> Options:
    """The settings that are the user's own code, which no file holds."""
    code = {name: options.get(name) for name in ("rule", "prior", "transfer")}
    code["transfer"] = code["transfer"] if isinstance(code["transfer"], Transfer) else None
    return cast(Options, {name: value for name, value in code.items() if value is not None})


class Stored(NamedTuple):
    """`trials` is None for a batch learner. `table` has the flags that picked `run`'s columns."""

    settings: Settings
    form: Form
    examples: Sequence[Example]
    trials: int | None
    code: Options = Options()
    table: Mapping[str, str] = {}

    def replay(self, run: Run) -> None:
        """Bring a new run to where the stored one was."""
        for example in track(self.examples, "Replaying"):
            run.update(example)
        run.count((self.trials or 0) - run.trials)

    def after(self, run: Run) -> "Stored":
        settings = replace(self.settings, max_blocks=run.max_blocks)
        return self._replace(settings=settings, examples=run.kept, trials=run.trials)

    def to_json(self) -> dict[str, object]:
        s = self.settings
        is_default = s.max_blocks == limits.default_max_blocks(s.d)
        settings = s.to_batch_json() | {"model": "batch"} if self.trials is None else s.to_json()
        settings |= {"max_blocks": None if is_default else text(s.max_blocks), "digits": s.digits}
        return {
            "format": FORMAT,
            "version": 1,
            "settings": settings | self.form.stated(),
            "own": sorted(self.code),
            "names": self.form.names and list(self.form.names),
            "table": dict(self.table),
            "trials": self.trials,
            "xs": [list(map(text, x)) for x, _ in self.examples],
            "ys": [text(y) for _, y in self.examples],
        }

    def save(self, path: Path) -> None:
        require_place(fspath(path))
        content = json.dumps(self.to_json(), separators=(",", ":")) + "\n"
        if len(content) > limits.LEARNER_BYTES:
            raise LimitError(f"the learner is past the limit of {limits.LEARNER_BYTES:,} bytes")
        write_whole(fspath(path), content)


def require_place(path: str) -> None:
    require_replaceable(path, f'"{FORMAT}"', "saved learner")


def load(path: Path, given: Options, is_batch: bool = False, scale: object = None) -> Stored:
    document = read_json(fspath(path), limits.LEARNER_BYTES)
    with located(source_name(fspath(path))):
        return from_json(document, given, is_batch, scale)


def from_json(document: Any, given: Options, is_batch: bool, scale: object = None) -> Stored:
    """`given` may change `digits` and `max_blocks`. Its other settings must be the stored ones."""
    _require_shape(document)
    stored, code = document["settings"], code_among(given)
    if (stored["model"] == "batch") != is_batch:
        other = (
            "an on-line learner, for Learner" if is_batch else "a batch learner, for BatchLearner"
        )
        raise InputError(f"it holds {other}.load")
    if document["own"] != sorted(code):
        raise InputError(
            f"it was saved with code of the user's own for {shown(document['own'])}; "
            "no file holds code, so give just those settings again, to load in Python"
        )
    options = options_of(stored) | Options(neuron=stored["model"] == "neuron")
    options |= Options(digits=stored.get("digits"), max_blocks=stored.get("max_blocks")) | given
    xs, ys, names, trials = (document.get(key) for key in ("xs", "ys", "names", "trials"))
    if is_batch:
        settings, examples = read_batch(xs, ys, options)
    else:
        settings = resolve(stored["N"], options)
        trials = integer(trials, '"trials"', least=len(xs))
        examples = [
            Example(read_pattern(settings, x, lambda _: '"xs"'), read_label(settings, y, '"ys"'))
            for x, y in zip(xs, ys, strict=True)
        ]
        if trials > len(xs) and not settings.rule.is_mistake_driven:
            raise InputError(f"it has {len(xs):,} of its {trials:,} examples")
    if names is not None and len(names := tuple(map(str, sequence(names, "names")))) != settings.N:
        raise InputError(f"it has {len(names)} names for {settings.N} inputs")
    form = Form(names, rational(stored["scale"], "scale") if stored.get("scale") else None)
    found = Stored(settings, form, examples, None if is_batch else trials, code, document["table"])
    now = cast(dict[str, Any], found.to_json()["settings"])
    if scale is not None and not isinstance(factor := read_scale(scale), str):
        now["scale"], stored = text(factor), {"scale": "1"} | stored
    for name in (*_SETTINGS, "rule", "prior", "scale"):
        if now.get(name) != stored.get(name):
            raise InputError(
                f"the learner was saved with {name} = {shown(stored.get(name))}, not "
                f"{shown(now.get(name))}; a learner's settings cannot change, so leave that one out"
            )
    return found


def _require_shape(document: Any) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("this is not a saved learner", "`save` writes one")
    if document.get("version") != 1:
        raise InputError(
            f"this is version {shown(document.get('version'))} of a saved learner; "
            "this release reads version 1"
        )
    for key, kind in _KEYS.items():
        if not isinstance(document.get(key), kind):
            raise InputError(f'"{key}" is missing, or is not a {kind.__name__}')
    for name in (name for name in _SETTINGS if name not in document["settings"]):
        raise InputError(f'"settings" lacks "{name}"')
    if len(document["xs"]) != len(document["ys"]):
        raise InputError('"xs" and "ys" differ in length')
    if not all(isinstance(flag, str) for flag in document["table"].values()):
        raise InputError('"table" must hold text')
