"""Use each shipped model and page through an installed command, as a user without the extras would."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def sketchwise(*words: str | Path) -> str:
    command = Path(sys.executable).with_name("sketchwise")
    return subprocess.run([command, *words], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def answer(*words: str | Path) -> Any:
    return json.loads(sketchwise(*words, "--json"))


examples = Path(sys.argv[1])
assert find_spec("torch") is None
assert answer("recognize", examples / "cat.jpg")["guesses"][0]["label"] == "cat"
assert answer("tidy", examples / "whiteboard.ndjson")["shapes"]
sketchwise("generate", "--label", "pig", "-n", "20", "-o", "pig.ndjson")
sketchwise("explore", "pig.ndjson", "-o", "report")
assert any(json.loads(line)["parts"] for line in sketchwise("explain", "pig.ndjson", "--json").splitlines())
assert "pig" in Path("report", "index.html").read_text(encoding="utf-8")
print("The wheel works.")
