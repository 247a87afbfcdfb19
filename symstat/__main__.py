"""The entry point of the `symstat` command."""

import sys

from symstat import worker


def main() -> None:
    worker.warm_up()  # it loads SymPy while this process reads the command line and does the same
    from symstat.cli import run

    sys.exit(run())


if __name__ == "__main__":
    main()
