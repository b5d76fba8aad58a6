"""Lays out real systems from clones of their repositories, and makes a labelled change to one."""

import shutil
import subprocess
from collections import defaultdict
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from product import Json, Workspace, clone_of


def folder(repo: str, inside: str = ".") -> str:
    return (Path(repo.split("/")[1]) / inside).as_posix()


def unpack(clone: Path, commit: str, target: Path) -> None:
    """Writes a commit's regular files, passing over blobs that a partial clone lacks."""
    git = ["git", "-C", str(clone)]
    entries = subprocess.check_output([*git, "ls-tree", "-rz", commit]).decode().split("\0")[:-1]
    with subprocess.Popen([*git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cat:
        assert cat.stdin and cat.stdout
        for entry in entries:
            meta, name = entry.split("\t", 1)
            if not meta.startswith("100"):
                continue
            cat.stdin.write(meta.split()[2].encode() + b"\n")
            cat.stdin.flush()
            header = cat.stdout.readline().split()
            if header[-1] != b"missing":
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                (target / name).write_bytes(cat.stdout.read(int(header[2]) + 1)[:-1])


def lay_out(case: Json, clones: Path | None, root: Path) -> None:
    """Puts a system's repositories side by side in one git repository, once."""
    if (root / ".git").exists():
        return
    if clones is None:
        raise SystemExit(f"{root} is not laid out yet: pass --clones")
    shutil.rmtree(root, ignore_errors=True)
    for source in case["repos"]:
        unpack(clone_of(source["repo"], clones), source["commit"], root / folder(source["repo"]))
    Workspace(root, {}).commit()


def edited(text: str, edits: list[Json]) -> str:
    lines: dict[int, str] = dict(enumerate(text.split("\n"), 1))
    inserted: dict[int, list[str]] = defaultdict(list)
    for edit in edits:
        if "replace" in edit:
            lines[edit["line"]] = lines[edit["line"]].replace(*edit["replace"])
        elif "insert" in edit:
            inserted[edit["after_line"]].append(edit["insert"].rstrip("\n"))
        else:
            for number in range(edit["remove_lines"][0], edit["remove_lines"][1] + 1):
                lines.pop(number, None)
    result: list[str] = []
    for number in range(text.count("\n") + 2):
        result += ([lines[number]] if number in lines else []) + inserted[number]
    return "\n".join(result)


@contextmanager
def changed(space: Workspace, provider: Json) -> Generator[None, None, None]:
    by_file: dict[Path, list[Json]] = defaultdict(list)
    for edit in provider.get("edits") or [provider]:
        by_file[space.root / folder(provider["repo"], edit.get("file", provider["file"]))].append(edit)
    originals = {path: path.read_bytes() for path in by_file}
    try:
        for path, edits in by_file.items():
            text = edited(originals[path].decode(errors="surrogateescape"), edits)
            path.write_bytes(text.encode(errors="surrogateescape"))
        yield
    finally:
        for path, original in originals.items():
            path.write_bytes(original)
