#!/usr/bin/env python3
"""Times `precedent api diff` and Optic in turn, on pairs of large OpenAPI documents."""

import argparse
import gzip
import os
import signal
import subprocess
import time
from pathlib import Path

from growth import median_of
from product import DATA, Workspace, cost_of, finish, workspace

PATIENCE_SECONDS = 150


def optic_seconds(optic: Path, space: Workspace) -> tuple[float, bool]:
    """Also says whether it finished. It runs with no network, since it would report its use."""
    command = ["unshare", "-Urn", str(optic), "diff", "base.yaml", "revision.yaml", "--check"]
    quiet = space.env | {"OPTIC_TELEMETRY_LEVEL": "off", "NO_UPDATE_NOTIFIER": "1"}
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=space.root, env=quiet, stdout=subprocess.PIPE, start_new_session=True)
    try:
        output, _ = child.communicate(timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        child.communicate()
        return PATIENCE_SECONDS, False
    # It can also crash on a large document. Either way, finishing would have taken longer.
    return time.perf_counter() - start, b"Checks:" in output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--optic", type=Path, required=True, help="the `optic` program")
    parser.add_argument("--pairs", type=Path, default=DATA / "openapi-large", help="holds NAME-base.yaml.gz")
    args = parser.parse_args()

    figures, is_met = [], True
    for base in sorted(args.pairs.glob("*-base.yaml.gz")):
        name = base.name.removesuffix("-base.yaml.gz")
        with workspace() as space:
            for side in ("base", "revision"):
                text = gzip.decompress((args.pairs / f"{name}-{side}.yaml.gz").read_bytes())
                (space.root / f"{side}.yaml").write_bytes(text)
            ours = median_of(lambda: cost_of(space, "api", "diff", "base.yaml", "revision.yaml"))
            theirs, finished = optic_seconds(args.optic.resolve(), space)
        peer = f"{theirs:.1f}" if finished else f"over {theirs:.0f}"
        figures.append(f"{name} {ours.wall:.2f} s against {peer} ({theirs / ours.wall:.0f}x), {ours.megabytes:.0f} MB")
        is_met &= theirs >= 20 * ours.wall and ours.megabytes < 300
    finish("; ".join(figures), met=is_met and bool(figures))


if __name__ == "__main__":
    main()
