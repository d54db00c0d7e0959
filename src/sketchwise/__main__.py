"""Starts the command line."""

import gc
import os
import sys


def start() -> None:
    # Importing makes some 200,000 objects that all stay. Sweeping them again and again, and once more at exit, would
    # take a quarter of a short command's time.
    gc.set_threshold(300_000)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or its idle threads spin on after each product
    try:
        from sketchwise.apps.cli import main

        main()
    except KeyboardInterrupt:  # while importing, before Typer is there to catch it
        sys.exit(130)
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
