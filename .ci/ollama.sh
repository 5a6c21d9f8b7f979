#!/usr/bin/env bash
# Prepares what tests/live/test_ollama.py needs, and prints the folder that holds it:
#   program/bin/ollama   from conda-forge
#   models/              a model store with SmolLM2-135M-Instruct under the name "tiny"
# Needs micromamba, and a Python (PYTHON) that has huggingface_hub. It leaves nothing running.
set -euo pipefail

folder=${DOSSIER_TEST_OLLAMA:-${XDG_CACHE_HOME:-$HOME/.cache}/dossier-ci/ollama}
python=${PYTHON:-python3}
ollama=$folder/program/bin/ollama

install_program() {
  micromamba create --yes --quiet --prefix "$folder/program" --channel conda-forge 'ollama=*=cpu*'
}

# Ollama imports a model only through a running server. The body is a subshell, so that its trap ends that server.
import_model() (
  scratch=$(mktemp -d)
  port=$("$python" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
  export OLLAMA_HOST=127.0.0.1:$port OLLAMA_MODELS=$folder/models OLLAMA_NO_CLOUD=1
  "$ollama" serve >"$scratch/log" 2>&1 &
  trap "kill $!; rm -rf '$scratch'" EXIT

  "$python" - "$scratch" <<'PYTHON'
import shutil
import sys
from pathlib import Path

from huggingface_hub import snapshot_download

scratch = Path(sys.argv[1])
# The hub's cache holds links, which Ollama does not follow.
cached = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"])
shutil.copytree(cached, scratch / "weights")
turns = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
(scratch / "Modelfile").write_text(f'FROM ./weights\nTEMPLATE """{turns}"""\nPARAMETER stop <|im_end|>\n')
PYTHON

  for _ in {1..120}; do
    "$ollama" ps >/dev/null 2>&1 && break
    sleep 0.5
  done
  "$ollama" create tiny --file "$scratch/Modelfile" --quantize q8_0 >>"$scratch/log" 2>&1 ||
    { tail -n 20 "$scratch/log"; exit 1; }
)

mkdir -p "$folder/models"
[[ -x $ollama ]] || install_program >&2
compgen -G "$folder/models/manifests/*/library/tiny/latest" >/dev/null || import_model >&2
echo "$folder"
