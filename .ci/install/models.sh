# shellcheck shell=bash
# The two models that search by meaning, 182 MB. The tests check their digests.
for file in sentence-transformers/all-MiniLM-L6-v2/{vocab.txt,model.safetensors} cross-encoder/ms-marco-MiniLM-L6-v2/model.safetensors; do
  target=$TOOLS/models/${file#*/}
  if [ ! -f "$target" ]; then
    curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$target.part" \
      "${HF_ENDPOINT:-https://huggingface.co}/${file%/*}/resolve/main/${file##*/}"
    mv "$target.part" "$target"
  fi
done
