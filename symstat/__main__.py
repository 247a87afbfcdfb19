"""The entry point of the `symstat` command."""

import sys

from symstat import worker

SELF_CONTAINED = {"classify", "describe", "overbook", "regress"}
"""The commands whose numbers need only symstat's own formulas, which are derived with no worker."""


def main() -> None:
    if SELF_CONTAINED.isdisjoint(sys.argv[1:2]):
        worker.warm_up()  # it loads SymPy while this process reads the command line and does the same
    from symstat.cli import run

    sys.exit(run())


if __name__ == "__main__":
    main()
