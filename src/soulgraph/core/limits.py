"""Sizes past which input is refused or cut, each far above real use. docs/sources.md lists them."""

MIB = 1024 * 1024

LINE_BYTES = 64 * MIB  # a transcript line that holds screenshots reaches a few MiB
MESSAGE_CHARS = 1_000_000  # a longer message is cut, and the import says so
NAME_CHARS = 4096  # ids, names and paths; the longest path that Linux allows
NESTING = 500  # levels of JSON
ZIP_NESTING = 2  # zips inside a zip
DOCUMENT_BYTES = 16 * MIB  # a file that has to be read in one piece
COMMAND_CHARS = 2000
OUTPUT_CHARS = 200_000  # of a failed command's output, in which its error is looked for
ERROR_CHARS = 1600
EDIT_CHARS = 600
USER_EDIT_CHARS = 4000  # more, since the change is somewhere among the lines around it
