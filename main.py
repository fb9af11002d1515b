"""Starts rrgui from a checkout; takes the same arguments as the `rrgui` command."""

from rrgui.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
