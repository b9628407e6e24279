"""`exactdepth2` and `python -m exactdepth2` both start here."""

import os


def main() -> None:
    """Loading the commands takes a while, so signals are seen to first."""
    try:
        from exactdepth2.cli.signals import exit_on_signals

        exit_on_signals()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    # Our matrices are small, and each thread would set aside 40 MB of a capped memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from exactdepth2.cli.main import main as command

    command()


if __name__ == "__main__":
    main()
