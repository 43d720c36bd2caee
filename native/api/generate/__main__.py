"""Usage: python3 -m generate FOLDER"""

import argparse
import sys
from pathlib import Path

from .constants import engine_header, read_constants
from .text import TableError, write_if_changed


def main() -> None:
    parser = argparse.ArgumentParser(prog="generate", description="Write the generated sources.")
    parser.add_argument("folder", type=Path, help="gen/ in the build tree")
    folder = parser.parse_args().folder
    try:
        write_if_changed(folder / "base/constants.h", engine_header(read_constants()))
    except TableError as error:
        sys.exit(str(error))


main()
