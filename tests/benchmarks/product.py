"""Runs the `precedent` binary (or $PRECEDENT) in a throw-away workspace with its own memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BINARY = os.environ.get("PRECEDENT", "precedent")
DATA = Path(os.environ.get("BENCHMARK_DATA", Path(__file__).resolve().parents[2] / "target/benchmark-data"))
LABELS = Path(__file__).parent / "labels"
Json = dict[str, Any]


class ProductError(Exception):
    """The command timed out or printed no JSON."""


@dataclass
class Workspace:
    root: Path
    env: dict[str, str]

    def write(self, name: str, text: str) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def git(self, *args: str) -> None:
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        subprocess.run(["git", *identity, *args], cwd=self.root, check=True, capture_output=True)

    def commit(self) -> None:
        self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "-m", "Snapshot")

    def json(self, *args: str, timeout: float = 60) -> Json:
        command = [BINARY, "--format", "json", *args]
        try:
            done = subprocess.run(
                command, cwd=self.root, env=self.env, input=b"", capture_output=True, timeout=timeout, check=False
            )
        except subprocess.TimeoutExpired as error:
            raise ProductError(f"{args[0]}: no answer in {timeout} s") from error
        try:
            reply: Json = json.loads(done.stdout)
        except ValueError as error:
            raise ProductError(f"{args[0]}: exit {done.returncode}: {done.stderr[-200:]!r}") from error
        return reply


@contextmanager
def workspace(root: Path | None = None) -> Generator[Workspace, None, None]:
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch).resolve()
        (base / "home").mkdir()
        (base / "project").mkdir()
        env = {name: value for name, value in os.environ.items() if not name.startswith("PRECEDENT_")}
        yield Workspace(root or base / "project", env | {"PRECEDENT_HOME": str(base / "home")})


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float


def cost_of(space: Workspace, *args: str) -> Cost:
    """Read through GNU time, so that this process's own size is left out."""
    command, start = ["/usr/bin/time", "-f", "%U %S %M", BINARY, *args], time.perf_counter()
    done = subprocess.run(command, cwd=space.root, env=space.env, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{space.root.name}: {args} exited with {done.returncode}: {done.stderr[-300:]}")
    user, system, kilobytes = done.stderr.splitlines()[-1].split()
    return Cost(time.perf_counter() - start, float(user) + float(system), int(kilobytes) / 1024)


def clone_of(repository: str, clones: Path) -> Path:
    """A folder named OWNER+NAME, which is the clone or holds it as `repo`."""
    clone = clones / repository.replace("/", "+")
    return clone / "repo" if (clone / "repo").is_dir() else clone


def read_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def finish(figures: str, *, met: bool) -> None:
    """Prints the figures as the last line; the exit status says whether the targets were met."""
    print(figures)
    sys.exit(0 if met else 1)
