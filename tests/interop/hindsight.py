"""Serves a real Hindsight on loopback. Prints its address, and stops when standard input closes."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
import urllib.request
from pathlib import Path

PATIENCE_SECONDS = 300


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def postgres(folder: Path, *arguments: str) -> None:
    # Postgres refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    if user:
        shutil.chown(folder, user)
    subprocess.run(
        [folder / "pg0", *arguments, "--name", "hindsight"],
        user=user,
        cwd=folder,
        env={"HOME": str(folder), "PATH": os.defpath},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        check=True,
    )


def settings(database_port: int) -> dict[str, str]:
    model = Path(sys.prefix) / "minilm"
    own = {
        "DATABASE_URL": f"postgresql://hindsight:hindsight@127.0.0.1:{database_port}/hindsight",
        "LLM_PROVIDER": "mock",
        "RERANKER_PROVIDER": "rrf",
        "MCP_ENABLED": "false",
        "EMBEDDINGS_PROVIDER": "onnx",
        "EMBEDDINGS_ONNX_MODEL_ID": "Xenova/all-MiniLM-L6-v2",
        "EMBEDDINGS_ONNX_MODEL_PATH": str(model / "onnx/model.onnx"),
        "EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH": str(model),
        "EMBEDDINGS_ONNX_QUERY_PREFIX": "",
        "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
    }
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "HF_HUB_OFFLINE": "1", "PATH": os.defpath}
    return {f"HINDSIGHT_API_{name}": value for name, value in own.items()} | offline


def wait_until_healthy(server: subprocess.Popen[bytes], url: str) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{url}/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.5)
    raise RuntimeError("Hindsight did not start")


def serve(folder: Path, database_port: int) -> None:
    port = free_port()
    command = [str(Path(sys.prefix) / "bin/hindsight-api"), "--host", "127.0.0.1", "--port", str(port)]
    environment = settings(database_port) | {"HOME": str(folder)}
    log = folder / "hindsight.log"
    with log.open("wb") as output:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
    try:
        wait_until_healthy(server, f"http://127.0.0.1:{port}")
        print(f"http://127.0.0.1:{port}", flush=True)
        sys.stdin.read()
    except RuntimeError:
        sys.stderr.write(log.read_text()[-4000:])
        raise
    finally:
        server.kill()
        server.wait()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        shutil.copy(Path(sysconfig.get_path("purelib")) / "pg0/bin/pg0", folder)
        account = ["-u", "hindsight", "-P", "hindsight", "-n", "hindsight"]
        loopback = ["-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories="]
        postgres(folder, "start", "--port", str(port), *account, *loopback)
        try:
            serve(folder, port)
        finally:
            postgres(folder, "stop")


if __name__ == "__main__":
    main()
