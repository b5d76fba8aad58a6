# shellcheck shell=bash
# A Hindsight server with its own Postgres and a small embedding model, about 1.2 GB on disk.
from_conda hindsight python=3.12 uv
if [ ! -f "$TOOLS/hindsight/minilm/onnx/model.onnx" ]; then
  "$TOOLS/hindsight/bin/uv" pip install --quiet --native-tls --python "$TOOLS/hindsight/bin/python" \
    'hindsight-api-slim[embedded-db,local-onnx]==1.2.0' huggingface_hub
  "$TOOLS/hindsight/bin/hf" download --quiet --local-dir "$TOOLS/hindsight/minilm" Xenova/all-MiniLM-L6-v2 \
    tokenizer.json tokenizer_config.json config.json onnx/model.onnx
fi
