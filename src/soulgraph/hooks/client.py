"""The hook: `python -S -I client.py EVENT [HOME]`, with the event's JSON on standard input.

Python compiles a script at every run, but keeps an imported module compiled. So the code is in `relay`.
"""

import sys

if __name__ == "__main__":
    sys.path.insert(0, __file__.rpartition("/")[0])  # importing it through the package would take longer
    __import__("relay").main(sys.argv[1:])
