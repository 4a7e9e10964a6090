#!/usr/bin/env python
import sys

from trellis_web.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["manage", *sys.argv[1:]]))
