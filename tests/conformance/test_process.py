"""Small clients that behave, and that misbehave in each way we know."""

import os
import select
import signal
import sys
from contextlib import suppress
from decimal import Decimal

import pytest

from exactdepth2.conformance import process
from exactdepth2.conformance.process import Client, ClientError
from exactdepth2.errors import InputError

PATIENT = 60
# This client runs the Python in each request, which is how a test makes it misbehave.
OBEDIENT = """
import json, os, subprocess, sys, time
for line in sys.stdin:
    exec(json.loads(line)["do"])
    sys.stdout.flush()
"""
OK = {"do": "print('{}')"}
PID = {"do": "print(json.dumps({'pid': os.getpid()}))"}


def python(source, *arguments):
    return [sys.executable, "-IS", "-c", source, *arguments]


@pytest.fixture
def short_grace(monkeypatch):
    monkeypatch.setattr(process, "_GRACE_SECONDS", 0.1)


@pytest.fixture
def client():
    with Client(python(OBEDIENT), PATIENT) as client:
        yield client


def test_numbers_arrive_exactly(client):
    reply = client.ask({"do": """print('{"a": 0.1, "b": 9007199254740993, "c": 1e-400}')"""})
    assert reply == {"a": Decimal("0.1"), "b": 2**53 + 1, "c": Decimal("1e-400")}


def test_large_messages_pass_while_the_client_logs():
    source = "import sys; sys.stderr.write('x' * 10**6); print(input(), flush=True); input()"
    request = {"text": "y" * 10**6}
    with Client(python(source), PATIENT) as client:
        assert client.ask(request) == request


def test_arguments_meet_no_shell():
    source = "import json, sys; input(); print(json.dumps({'words': sys.argv[1:]}))"
    with Client(python(source, "$HOME; *", "a b"), PATIENT) as client:
        assert client.ask({}) == {"words": ["$HOME; *", "a b"]}


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("1 / 0", r"(?s)exited with status 1 before it answered\n.*ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("print('{}', end=''); sys.exit()", "exited with status 0"),
        ("subprocess.Popen(['sleep', '60']); os._exit(4)", "exited with status 4"),
        ("while True: print('x' * 9999, end='')", "4,000,000 bytes to standard output"),
        ("while True: print('x' * 9999, file=sys.stderr)", "20,000,000 bytes to standard error"),
        ("""print('{"prediction": NaN}')""", "answered .*NaN"),
        ("""print('{"prediction": 1' + '0' * 30000 + '}')""", "answered"),
        ("print('[' * 10**5)", "answered"),
        ("print('loading')", "answered 'loading'"),
        ("print()", "answered ''"),
        ("os.write(1, b'\\xff\\n')", "answered"),
        ("print(0.5)", "not a JSON object"),
        ("print('{}\\n{}')", "more lines"),
    ],
)
def test_a_fault_gets_a_short_message_and_a_fresh_process(client, action, message):
    first = client.ask(PID)
    with pytest.raises(ClientError, match=message) as error:
        client.ask({"do": action})
    assert len(str(error.value)) < 1100
    with pytest.raises(ProcessLookupError):
        os.kill(first["pid"], 0)
    assert client.ask(PID) != first


@pytest.mark.parametrize(("size", "message"), [(1, "did not answer"), (10**6, "did not read")])
def test_a_hang_ends_at_the_timeout(size, message):
    with Client(["sleep", "60"], 0.1) as client, pytest.raises(ClientError, match=message):
        client.ask({"text": "x" * size})


@pytest.mark.usefixtures("short_grace")
def test_a_client_that_closes_its_output(client):
    with pytest.raises(ClientError, match="closed its standard output"):
        client.ask({"do": "os.close(1); time.sleep(60)"})


def test_a_late_surplus_line_is_found_at_the_finish(client):
    assert client.ask({"do": "print('{}', flush=True); sys.stdin.read(); print('{}')"}) == {}
    with pytest.raises(ClientError, match="more lines"):
        client.finish()
    assert client.ask(OK) == {}


def test_the_end_of_the_log_is_shown_harmlessly(client):
    log = "early\n" * 1000 + "\x1b[2J\r\x07\x9b\u202eend\n"
    with pytest.raises(ClientError) as error:
        client.ask({"do": f"os.write(2, {log.encode()}); os._exit(1)"})
    assert str(error.value).split("\n")[1:] == [
        *["  | early"] * 5,
        r"  | \x1b[2J\r\x07\x9b\u202eend",
    ]


@pytest.mark.parametrize("command", [[], ["./no such client"], ["."], [__file__], ["a\0"]])
def test_a_command_that_cannot_start(command):
    with pytest.raises(InputError, match=r"cannot start|give the command"), Client(command, 1):
        pass


@pytest.mark.parametrize("timeout", [0, -1, float("nan")])
def test_a_timeout_must_be_positive(timeout):
    with pytest.raises(InputError, match="timeout"):
        Client(["cat"], timeout)


def test_a_good_client_sees_the_end_of_its_input(tmp_path):
    source = OBEDIENT + "time.sleep(0.05); os.mkdir(sys.argv[1])"
    with Client(python(source, str(tmp_path / "done")), PATIENT) as client:
        client.ask(OK)
    assert (tmp_path / "done").exists()


@pytest.mark.parametrize(
    "action",
    [
        OK["do"],
        "print('{}', flush=True); time.sleep(60)",
        "print('nonsense')",
        "os._exit(1)",
        "os.kill(os.getppid(), 2); time.sleep(60)",
    ],
    ids=["exit", "ignores end of input", "error", "crash", "Ctrl-C"],
)
@pytest.mark.usefixtures("short_grace")
def test_no_child_is_left_behind(request, tmp_path, action):
    # A shell that runs the tests in the background has told them to ignore Ctrl-C.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    # The client and its child hold a named pipe open, so it ends only when both are gone.
    os.mkfifo(path := tmp_path / "alive")
    alive = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    spawn = f"held = open({str(path)!r}, 'w'); subprocess.Popen(['sleep', '60'], stdout=held)"
    with suppress(ClientError, KeyboardInterrupt), Client(python(OBEDIENT), PATIENT) as client:
        client.ask({"do": f"{spawn}; print('{{}}')"})
        with pytest.raises(BlockingIOError):
            os.read(alive, 1)
        client.ask({"do": action})
    select.select([alive], [], [], 5)
    assert os.read(alive, 1) == b""
    os.close(alive)
