"""Coverage-guided fuzzing of one reader, with atheris.

    python fuzz/run.py SUFFIX FOLDER [SEED_FOLDER...] [-max_total_time=20]

FOLDER keeps the corpus between runs. Each distinct failure is saved in FOLDER/finds, and the run goes on. A find that
has been fixed belongs in tests/formats/fuzz_finds/, where the tests replay it.
"""

import gzip
import logging
import os
import random
import re
import sys
import traceback
import warnings
from importlib import import_module
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parents[1] / "tests"))

TOKEN = re.compile(rb"""-?\d[\d.]*|"[^"]*"|\[[^][]*\]|\{[^{}]*\}|(?<==")[^"]*|true|false""")
ODD = [
    *b"0 -1 1e308 -1e308 1e-320 1e149 1e999 99999999999999999999999 nan inf null true #a".split(),
    *rb'"" "a" "\u0000" [] [[]] [null] [1,2] [[1,2]] {} {"x":1}'.split(),
    b"9" * 400,
]


def mutate(content: bytes, most_bytes: int, seed: int) -> bytes:
    """Half of the time swap whole values, since changing bytes seldom leaves JSON or XML well formed."""
    chance = random.Random(seed)
    if chance.random() < 0.5 or not (tokens := list(TOKEN.finditer(content, chance.randrange(len(content) + 1)))):
        return atheris.Mutate(content, most_bytes)
    first, last = tokens[0].span()
    value = chance.choice(ODD) if chance.random() < 0.7 else chance.choice(tokens)[0]
    return (content[:first] + value + content[last:])[:most_bytes]


def main(suffix: str, folder: str, *options: str) -> None:
    if suffix in ("bin", "ndjson"):  # as plain Python, their kernels have coverage and checked indexes
        os.environ["NUMBA_DISABLE_JIT"] = "1"
    with atheris.instrument_imports(include=["sketchwise.formats"], exclude=["sketchwise.core", "sketchwise.imaging"]):
        row = import_module("sketchwise.formats.table").format_of(f".{suffix}")
        import_module(f"sketchwise.formats.{row.reader}")
        if suffix == "ndjson":
            import_module("sketchwise.formats.ndjson_scan")
            row.reading.SCAN_AFTER_BYTES = 0
    from sample_files import HOUSE, check_survives, file_of

    corpus, finds = Path(folder, "corpus"), Path(folder, "finds")
    corpus.mkdir(parents=True, exist_ok=True)
    finds.mkdir(exist_ok=True)
    seed = file_of(row.name, HOUSE)
    (corpus / "house").write_bytes(gzip.decompress(seed) if row.name == "xournal" else seed)
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)

    def attempt(content: bytes) -> None:
        try:
            check_survives(f"fuzz.{suffix}", content)
        except Exception as fault:
            frames = traceback.extract_tb(fault.__traceback__)
            frame = next((frame for frame in reversed(frames) if "sketchwise" in frame.filename), frames[-1])
            find = finds / f"{Path(frame.filename).stem}-{frame.lineno}-{type(fault).__name__}.{suffix}"
            if not find.exists():
                print(f"FIND {find.name}: {fault!s:.200}", flush=True)
            if not find.exists() or len(content) < find.stat().st_size:
                find.write_bytes(content)

    limits = ["-max_total_time=20", "-max_len=8192", "-timeout=20", f"-artifact_prefix={finds}/"]
    atheris.Setup([sys.argv[0], *limits, str(corpus), *options], attempt, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
