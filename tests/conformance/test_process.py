"""Small clients that behave, and that misbehave in each way we know."""

import os
import select
import signal
from contextlib import suppress

import pytest

from exactdepth2 import InputError
from exactdepth2.testing import add_fixture, validate
from tests.conformance.clients import script

ORIGIN = "cells-d1-origin"
RIGHT = """print('{"cells": {"0": 6, "1": 3}}', flush=True)"""


def doing(action, *arguments):
    return script(f"import os, subprocess, sys, time\ninput()\n{action}", *arguments)


def error_of(client, name=ORIGIN, **keywords):
    return validate(client, id=name, **keywords).to_dict()["client_errors"][0]["message"]


@pytest.fixture
def short_grace(monkeypatch):
    monkeypatch.setattr("exactdepth2.conformance.clients._GRACE_SECONDS", 0.1)


def test_large_messages_pass_while_the_client_logs():
    padded = """print('{"cells": {"0": 6, "1": 3}, "x": "' + 'y' * 10**6 + '"}', flush=True)"""
    assert validate(doing(f"sys.stderr.write('x' * 10**6); {padded}"), id=ORIGIN)


def test_a_reply_may_have_a_byte_order_mark_and_a_carriage_return():
    reply = '\ufeff{"cells": {"0": 6, "1": 3}}\r\n'.encode()
    assert validate(doing(f"os.write(1, {reply})"), id=ORIGIN)


def test_arguments_meet_no_shell():
    client = doing("sys.exit(repr(sys.argv[1:]))", "$HOME; *", "a b")
    assert error_of(client).endswith("['$HOME; *', 'a b']")


@pytest.mark.usefixtures("short_grace")
@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("1 / 0", "exited with status 1 before it answered\n  | Traceback"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("print('{}', end='')", "exited with status 0"),
        ("subprocess.Popen(['sleep', '60']); os._exit(4)", "exited with status 4"),
        ("os.close(1); time.sleep(60)", "closed its standard output"),
        ("while True: print('x' * 9999, end='')", "over 4,000,000 bytes"),
        ("""print('{"cells": NaN}')""", "NaN is not a number"),
        ("""print('{"cells": 1' + '0' * 30000 + '}')""", "answered"),
        ("print('[' * 10**5)", "answered"),
        ("print('loading')", "answered 'loading'"),
        ("print()", "answered ''"),
        ("os.write(1, b'\\xff\\n')", "answered"),
        ("print(0.5)", "not a JSON object"),
        ("os.write(1, b'{}\\n{}\\n')", "more lines"),
        ("os.write(1, b'{}\\ndone'); time.sleep(60)", "more lines"),
        ("print('{}')", 'has no "cells"'),
        (f"{RIGHT}; sys.stdin.read(); print('bye')", "more lines"),
    ],
)
def test_a_fault_gets_a_short_message(action, message):
    found = error_of(doing(action))
    assert (message in found, len(found) < 1100) == (True, True), found


def test_the_case_after_an_error_gets_a_fresh_process(tmp_path):
    action = f"os.path.exists(sys.argv[1]) or sys.exit(os.mkdir(sys.argv[1])); {RIGHT}"
    counts = validate(doing(action, tmp_path / "seen"), id=["cells-d1-zero-box", ORIGIN]).counts
    assert (counts["errors"], counts["passed"]) == (1, 1)


def test_only_a_reply_to_blocks_may_be_long(tmp_path, monkeypatch):
    add_fixture(tmp_path, [[0]], [1], neuron=True)
    client = script(
        "import json, sys\n"
        "block = dict(inputs=[0], label='', volume=1, plus=0.5, minus=0.5, x='x' * 4_500_000)\n"
        "for line in sys.stdin:\n"
        "    blocks = [block] if 'blocks' in line else True\n"
        "    print(json.dumps(dict(ok=True, prediction=0.5, blocks=blocks)), flush=True)"
    )
    assert validate(client, fixtures=tmp_path)
    monkeypatch.setattr("exactdepth2.limits.BLOCKS_LINE_BYTES", 4_200_000)
    assert "over 4,200,000 bytes" in error_of(client, "*", fixtures=tmp_path)


@pytest.mark.parametrize(
    ("name", "timeouts"),
    [("cells-d2-scattered-small-box", 1), ("cells-large-cuts", sum(range(2, 142, 2)) // 500)],
)
def test_a_hang_ends_at_the_timeout_and_only_a_large_request_gets_longer(name, timeouts):
    message = error_of(["sleep", "60"], name, timeout=0.02)
    assert f"did not answer cells within {0.02 * timeouts:g} s" in message


def test_a_flood_of_logs_ends_at_the_timeout():
    message = error_of(doing("while True: print('x' * 9999, file=sys.stderr)"), timeout=0.3)
    assert ("did not answer" in message, len(message) < 1100) == (True, True)


def test_a_hanging_client_is_given_up_on():
    counts = validate(["sleep", "60"], id=["*-d1", "*-short"], timeout=0.05).counts
    assert 1 <= counts["errors"] <= 3 < counts["skipped"]


def test_the_end_of_the_log_is_shown_harmlessly():
    log = "early\n" * 1000 + "\x1b[2J\r\x07\x9b\u202eend\n"
    lines = error_of(doing(f"os.write(2, {log.encode()}); os._exit(1)")).split("\n")[1:]
    assert lines == [*["  | early"] * 5, r"  | \x1b[2J\r\x07\x9b\u202eend"]


@pytest.mark.parametrize("client", [[], "python a.py", ["./no such"], ["."], [__file__], ["a\0"]])
def test_a_command_that_cannot_start(client):
    with pytest.raises(InputError, match=r"cannot start|a list of a program"):
        validate(client)


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), "1"])
def test_a_timeout_must_be_positive(timeout):
    with pytest.raises(InputError, match="timeout"):
        validate(["cat"], timeout=timeout)


def test_a_good_client_sees_the_end_of_its_input(tmp_path):
    action = f"{RIGHT}; sys.stdin.read(); time.sleep(0.05); os.mkdir(sys.argv[1])"
    assert validate(doing(action, tmp_path / "done"), id=ORIGIN)
    assert (tmp_path / "done").exists()


@pytest.mark.parametrize(
    "action",
    [RIGHT, f"{RIGHT}; time.sleep(60)", "print(1)", "os.kill(os.getppid(), 2); time.sleep(60)"],
    ids=["exit", "ignores end of input", "error", "Ctrl-C"],
)
@pytest.mark.usefixtures("short_grace")
def test_no_child_is_left_behind(request, tmp_path, action):
    # A shell that runs the tests in the background has told them to ignore Ctrl-C.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    # The client and its child hold a named pipe open, so it ends only when both are gone.
    os.mkfifo(path := tmp_path / "alive")
    alive = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    spawn = "held = open(sys.argv[1], 'wb', 0); subprocess.Popen(['sleep', '60'], stdout=held)"
    with suppress(KeyboardInterrupt):
        validate(doing(f"{spawn}; held.write(b'!'); {action}", path), id=ORIGIN)
    assert os.read(alive, 1) == b"!"
    select.select([alive], [], [], 5)
    assert os.read(alive, 1) == b""
    os.close(alive)
