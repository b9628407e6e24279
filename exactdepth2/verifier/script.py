"""Verify the certificate in this folder: python3 -S verify.py

Exit status: 0 all is confirmed; 1 a statement is false; 2 the file is damaged or too large;
3 the verifier cannot decide. The code is in the folder exactdepth2; start with verifier/main.py.
"""

import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.stderr.write("The verifier needs Python 3.11 or later.\n")
        sys.exit(2)
    folder = os.path.dirname(os.path.realpath(__file__))
    sys.path.insert(0, folder)
    # What runs must be the source that was read, so compiled files are neither used nor written.
    sys.pycache_prefix, sys.dont_write_bytecode = os.devnull, True
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]

    from exactdepth2.verifier.main import main

    sys.exit(main(folder))
