"""Python clients, perhaps with edits, run inside this process so that many can be tried."""

import json
import warnings
from pathlib import Path

from exactdepth2 import InputError
from exactdepth2.conformance.protocol import ClientError, play
from exactdepth2.conformance.validation import check_blocks
from exactdepth2.conformance.validation_report import Validation
from exactdepth2.data.json_files import parse_json

CLIENTS = Path(__file__).parents[1] / "examples" / "clients"
EXAMPLE, SAMPLER = CLIENTS / "depth_two.py", CLIENTS / "sampler.py"
LITERAL = Path(__file__).parent / "literal_client.py"

_AS_COROUTINE = (
    (
        "    for line in sys.stdin:\n        request = json.loads(line)\n",
        "    reply = None\n    while True:\n        request = yield reply\n",
    ),
    ("        print(json.dumps(reply), flush=True)\n", ""),
)


def edited(path, *edits):
    source = path.read_text(encoding="utf-8")
    for old, new in edits:
        assert old in source, old
        source = source.replace(old, new)
    return source


def coroutine_source(path, *edits):
    """The client, with a `main` that yields its replies."""
    return edited(path, *edits, *_AS_COROUTINE)


def running(source, *arguments, **names):
    """An `ask` for such a source. As with a process, a crash is an error and a fresh start."""
    main, code = None, compile(source, "client", "exec")

    def ask(request):
        nonlocal main
        try:
            with warnings.catch_warnings(action="ignore"):
                if main is None:
                    namespace = {"__name__": "client", **names}
                    exec(code, namespace)
                    main = namespace["main"](*arguments)
                    next(main)
                line = json.dumps(main.send(request))
        except Exception as error:
            main = None
            raise ClientError(repr(error)) from None
        try:
            return parse_json(line)
        except InputError as error:
            raise ClientError(str(error)) from None

    return ask


def client(path, *edits, arguments=()):
    return running(coroutine_source(path, *edits), *arguments)


def judged(cases, ask):
    """As `validate` would have it, but with no diagnosis."""
    report = Validation(results=[play(case, ask) for case in cases])
    check_blocks(report, ask)
    return report
