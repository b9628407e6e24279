"""Read a certificate, confirm what it states, and say what became of it."""

import os
import sys
from typing import Any

from exactdepth2.errors import InputError, LimitError, shown
from exactdepth2.verifier import reading
from exactdepth2.verifier.statements import Rejected

FILE, FORMAT, VERSION = "certificate.json", "exactdepth2.certificate", 1


def confirm(certificate: Any) -> list[str]:
    """What was confirmed, in words. It returns only if that is everything in the report."""
    if reading.field(certificate, "format") != FORMAT:
        raise InputError(f"its format is not {FORMAT}")
    if (version := reading.field(certificate, "version", int)) != VERSION:
        raise InputError(f"it has version {shown(version)}, and this verifier reads {VERSION}")
    # A certificate carries only the code that its own kind of report needs.
    kind = reading.field(reading.field(certificate, "report"), "format")
    if kind == "exactdepth2.check":
        from exactdepth2.verifier import check

        return check.confirm(certificate)
    if kind == "exactdepth2.errata":
        from exactdepth2.verifier import errata

        return errata.confirm(certificate)
    raise InputError(f"a report of the format {shown(kind)} cannot be verified")


def main(folder: str) -> int:
    """Gives the exit status."""
    try:
        with reading.long_integers():
            lines = confirm(reading.load(os.path.join(folder, FILE)))
    except Rejected as error:
        print(f"REJECTED: {error}.")
        return 1
    except (InputError, ImportError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        print(f"Error: this certificate cannot be used: {cause}.", file=sys.stderr)
        return 2
    except (LimitError, MemoryError) as error:
        print(f"UNDECIDED: {str(error) or 'out of memory'}.")
        return 3
    except KeyboardInterrupt:
        print("Interrupted, so nothing is confirmed.", file=sys.stderr)
        return 130
    print(*lines, sep="\n")
    return 0
