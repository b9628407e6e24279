"""`python -m exactdepth2`."""

from exactdepth2.cli.main import main

if __name__ == "__main__":
    main()
