"""Set up `.venv` and run every check: style, types, layering, tests, and the built wheel outside the checkout."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(*words: str | Path, folder: Path = ROOT) -> None:
    print("$", *words, flush=True)
    if status := subprocess.run(words, cwd=folder, check=False).returncode:
        sys.exit(status)


def environment(folder: Path) -> Path:
    """Return the folder of programs of a virtual environment, made if need be."""
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not programs.exists():
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    return programs


def try_wheel(python: Path) -> None:
    """Install the wheel alone, so with no PyTorch, and use it away from the source."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(python, "-m", "build", "--wheel", "--outdir", scratch)
        programs = environment(scratch / "venv")
        run(programs / "python", "-m", "pip", "install", "--quiet", *scratch.glob("*.whl"))
        run(programs / "python", ROOT / "scripts" / "try_installed.py", ROOT / "examples", folder=scratch)


def main() -> None:
    programs = environment(ROOT / ".venv")
    python = programs / "python"
    run(python, "-m", "pip", "install", "--quiet", "--editable", ".[dev]")
    run(python, "-m", "ruff", "check")
    run(python, "-m", "ruff", "format", "--check")
    run(python, "-m", "mypy")
    run(programs / "lint-imports")
    try_wheel(python)
    run(python, "-m", "pytest", "--quiet", "-rs", "--numprocesses", "2")


if __name__ == "__main__":
    main()
