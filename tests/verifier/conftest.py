import json
import sys
from pathlib import Path

import pytest


@pytest.fixture
def verify(command):
    """Runs `exactdepth2 verify` on a certificate, given as bytes or as what JSON holds."""

    def run(certificate):
        content = (
            certificate if isinstance(certificate, bytes) else json.dumps(certificate).encode()
        )
        Path("certificate.json").write_bytes(content)
        return command("verify .")

    limit = sys.get_int_max_str_digits()
    yield run
    sys.set_int_max_str_digits(limit)


@pytest.fixture
def certify(command):
    """The certificate that `check` writes for these rows and flags."""

    def run(rows, flags="", against=None):
        files = {"table": "".join(",".join(map(str, row)) + "\n" for row in rows)}
        if against is not None:
            files["network"], flags = json.dumps(against), f"{flags} --against network"
        done = command(f"check table {flags} --certificate made", **files)
        assert "Wrote a certificate" in done.err, done.err
        return json.loads(Path("made/certificate.json").read_text("utf-8"))

    return run
