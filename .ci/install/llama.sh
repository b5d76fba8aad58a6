# shellcheck shell=bash
# llama-server and a small model for it, about 1.4 GB on disk.
from_conda llama 'llama.cpp=*=cpu*'
if [ ! -f "$TOOLS/smollm2.gguf" ]; then
  from_conda model-python python=3.12 pip
  "$TOOLS/model-python/bin/python" -m pip install --quiet --root-user-action=ignore gguf huggingface_hub ml_dtypes safetensors
  "$TOOLS/model-python/bin/python" "$TOOLS/../../tests/interop/make_model.py" "$TOOLS/smollm2.gguf"
fi
