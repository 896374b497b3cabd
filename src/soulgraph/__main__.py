"""The `soulgraph` command."""

import gc
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:  # before click, which is slow and can exit 2
        from soulgraph.hooks import relay

        relay.main(sys.argv[2:])

    if sys.argv[1:2] == ["check"]:  # it runs on every commit
        gc.disable()  # collecting during the imports would take time and free nothing
        from soulgraph.cli import checking

        checking.run_and_exit(sys.argv[2:])

    from soulgraph.cli.main import cli

    cli(prog_name="soulgraph")


if __name__ == "__main__":
    main()
