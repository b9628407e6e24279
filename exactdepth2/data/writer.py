"""Every file that we write, so that none takes the place of anything that a user needs.

A file is written beside its place and then renamed, so nobody sees half of one. It keeps the mode
of the file that it replaces, and a symbolic link goes on pointing to it.
"""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from exactdepth2 import progress
from exactdepth2.data.text import FileName, source_name
from exactdepth2.errors import InputError, LimitError

Content: TypeAlias = str | bytes | Callable[[], str | bytes]
"""A function is called once signals are held back, so that none can stop it."""


class FileKind(NamedTuple):
    """What an output is called in messages, and how to know a file that it may replace.

    Any output may replace an empty file, or one with the same content. Without `recognises`, that
    is all.
    """

    name: str
    recognises: Callable[[Path], bool] | None = None

    @classmethod
    def marked(cls, name: str, *marks: str) -> "FileKind":
        """The kind whose files have one of `marks` in their first 400 bytes."""

        def recognises(path: Path) -> bool:
            with path.open("rb") as file:
                start = file.read(400)
            return any(mark.encode() in start for mark in marks)

        return cls(name, recognises)


def declare(
    inputs: Iterable[FileName | None] = (),
    outputs: Iterable[tuple[FileName | None, FileKind]] = (),
    folders: Iterable[tuple[FileName | None, FileKind, Iterable[str]]] = (),
) -> None:
    """Refuse, before any work, outputs that cannot be written or that clash. None is skipped.

    A folder comes with the names of the files that it will get, as far as they are known.
    """
    taken = {_identity(1): "standard output"}
    for source in inputs:
        if source is not None:
            name = "standard input" if source == "-" else f"the input {source_name(source)}"
            taken[_identity(0 if source == "-" else source)] = name

    def claim(path: FileName, kind: FileKind) -> None:
        if other := taken.get(_identity(path)):
            raise InputError(
                f"the {kind.name} {source_name(path)} is the same file as {other}; name another"
            )
        taken[_identity(path)] = f"the {kind.name} {source_name(path)}"

    files = [(path, kind) for path, kind in outputs if path is not None]
    for folder, kind, names in folders:
        if folder is not None:
            claim(folder, kind)
            _require_folder(folder, kind)
            if os.path.isdir(folder):  # or else no other output can be in it
                files += [(Path(folder, name), kind) for name in names]
    for path, kind in files:
        claim(path, kind)
    for path, kind in files:
        _require_place(path, kind)


def write(
    path: FileName,
    kind: FileKind,
    content: Content,
    *,
    complete: bool = True,
    continues: FileName | None = None,
) -> str:
    """Write one file, and give its name.

    Work that is not `complete` replaces no file but the one that it `continues`. It goes to
    PATH.partial instead, or PATH.partial.partial if need be, and a note says so.
    """
    name = given = os.fspath(path)
    with _signals_held():
        while not complete and os.path.isfile(name) and os.path.getsize(name):
            if continues is not None and _identity(continues) == _identity(name):
                break
            name += ".partial"
        _replace({name: _encoded(content)}, kind)
        if name != given:
            progress.note(
                f"The unfinished {kind.name} is in {source_name(name)}; "
                f"{source_name(given)} is as it was."
            )
    return name


def write_folder(folder: FileName, kind: FileKind, files: Mapping[str, Content]) -> list[str]:
    """Add files to a folder, which is made if need be, and give their paths.

    They are moved in, in order, once all are written. Nothing else in the folder is touched.
    """
    with _signals_held():
        contents = {os.path.join(folder, name): _encoded(files[name]) for name in files}
        _require_folder(folder, kind)
        with _naming(folder, kind):
            os.makedirs(os.path.realpath(folder), exist_ok=True)
        _replace(contents, kind)
    return list(contents)


def attempt_all(calls: Iterable[Callable[[], object]]) -> None:
    """Make every call that writes, whatever becomes of the others. One error names all failures."""
    failures: list[InputError | LimitError] = []
    interrupt = None
    for call in calls:
        try:
            call()
        except (InputError, LimitError) as error:
            failures.append(error)
        except KeyboardInterrupt as error:
            interrupt = error
    if len(failures) > 1:
        raise InputError("\n  ".join([f"{len(failures)} writes failed:", *map(str, failures)]))
    if stop := failures[0] if failures else interrupt:
        raise stop


def _encoded(content: Content) -> bytes:
    made = content() if callable(content) else content
    return made.encode() if isinstance(made, str) else made


def _replace(contents: Mapping[str, bytes], kind: FileKind) -> None:
    for path, content in contents.items():
        _require_place(path, kind, content)
    moves = []
    with ExitStack() as drafts:
        for path, content in contents.items():
            target = Path(os.path.realpath(path))
            draft = target.with_name(f".exactdepth2-{secrets.token_hex(8)}.part")
            with _naming(path, kind), draft.open("xb") as file:
                drafts.callback(draft.unlink, missing_ok=True)
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(content)
            moves.append((path, draft, target))
        for path, draft, target in moves:
            with _naming(path, kind):
                draft.replace(target)


def _require_place(path: FileName, kind: FileKind, content: bytes | None = None) -> None:
    """`content` is None before the work is done."""
    with _naming(path, kind):
        target = Path(os.path.realpath(path))
        if path == "-" or not os.path.basename(path) or not target.parent.is_dir():
            raise ValueError("name a file in a folder that exists")
        if not all(os.access(p, os.W_OK) for p in (target, target.parent) if p.exists()):
            raise ValueError("it is protected against writing; name another file")
        if not (os.path.exists(path) or os.path.lexists(target)):
            return
        if target.is_file():
            size = target.stat().st_size
            is_known = kind.recognises(target) if kind.recognises else content is None
            is_same = content is not None and size == len(content)
            if size == 0 or is_known or (is_same and target.read_bytes() == content):
                return
    what = f"is not a {kind.name} of ours" if kind.recognises else "holds something else"
    raise InputError(f"{source_name(path)} exists and {what}; move it, or name another")


def _require_folder(folder: FileName, kind: FileKind) -> None:
    with _naming(folder, kind):
        target = Path(os.path.realpath(folder))
        nearest = next(path for path in (target, *target.parents) if os.path.lexists(path))
        if folder in ("", "-") or not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise ValueError("no folder can be written there; name another")


@contextmanager
def _naming(path: FileName, kind: FileKind) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        name = repr(path) if path == "-" else source_name(path)
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot write the {kind.name} to {name}: {reason}") from None


def _identity(file: FileName | int) -> object:
    """What all the names of one file share. An int is a file descriptor."""
    with suppress(OSError, ValueError):
        status = os.stat(file)
        return status.st_dev, status.st_ino
    with suppress(ValueError):
        return file if isinstance(file, int) else os.path.realpath(file)
    return file


@contextmanager
def _signals_held() -> Iterator[None]:
    """A request to stop takes effect after the block. Only the main thread gets such requests."""
    names = ("SIGINT", "SIGTERM", "SIGHUP")
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    held: list[int] = []
    try:
        with ExitStack() as handlers:
            if threading.current_thread() is threading.main_thread():
                for number in (n for n in numbers if signal.getsignal(n) is not None):
                    before = signal.signal(number, lambda caught, _: held.append(caught))
                    handlers.callback(signal.signal, number, before)
            yield
    finally:
        for number in held:
            signal.raise_signal(number)
