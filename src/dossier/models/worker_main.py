"""The embedded engine's own process, which speaks lines of JSON on standard input and output.

The engine logs to the terminal, cannot be interrupted and never gives memory back. In a process of its own, its
logs go to a file and a cancelled call simply ends it.
"""

import json
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Send = Callable[..., None]


def download(send: Send, hub_id: str) -> None:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

    class Reporter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super(tqdm, self).__init__(*args, **options | {"disable": options.get("unit") != "B"})

        def display(self, *_: Any, **__: Any) -> None:
            send(received=self.n)

    wanted = ["*.json", "*.jinja", "model*.safetensors"]
    files = snapshot_download(hub_id, allow_patterns=wanted, dry_run=True)
    if not any(file.filename.endswith(".safetensors") for file in files):
        raise ValueError("it has no safetensors weights")
    send(size=sum(file.file_size for file in files if file.will_download))
    send(done=True, folder=snapshot_download(hub_id, allow_patterns=wanted, tqdm_class=Reporter))


def quantise(send: Send, source: str, target: str) -> None:
    mistralrs = _engine()
    config = json.loads(Path(source, "config.json").read_bytes())
    # Q4K works on rows of 256 weights. Other widths fall back to a format that is several times slower than Q8_0.
    kind = "Q8_0" if config.get("hidden_size", 0) % 256 else "Q4K"
    # Left to itself the engine widens the weights to 32 bits first, which doubles the memory needed.
    which = mistralrs.Which.Plain(source, write_uqff=str(Path(target, "model.uqff")), dtype=mistralrs.ModelDType.BF16)
    mistralrs.Runner(which, in_situ_quant=kind, token_source="none")
    send(done=True)


def serve(send: Send, folder: str, conversations: str) -> None:
    mistralrs = _engine()
    which = mistralrs.Which.Plain(folder, from_uqff=sorted(path.name for path in Path(folder).glob("*.uqff")))
    runner = mistralrs.Runner(which, prefix_cache_n=int(conversations), token_source="none")
    send(done=True)
    for line in sys.stdin:
        options = json.loads(line)
        if "tool_schemas" in options:
            options["tool_choice"] = mistralrs.ToolChoice.Auto
        try:
            request = mistralrs.ChatCompletionRequest(model="default", stream=True, **options)
            for chunk in runner.send_chat_completion_request(request):
                send(**_flatten(chunk))
        except ValueError as error:
            send(error=str(error))
        else:
            send(done=True)


def _engine() -> Any:
    """Untyped, since the package's own stubs do not accept its documented calls."""
    import mistralrs

    return mistralrs


def _flatten(chunk: Any) -> dict[str, Any]:
    choice, usage = chunk.choices[0], chunk.usage
    return {
        "content": choice.delta.content or "",
        "thinking": choice.delta.reasoning_content or "",
        "calls": [(call.function.name, call.function.arguments) for call in choice.delta.tool_calls or ()],
        "stop": choice.finish_reason,
        "tokens": (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0),
    }


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    channel = os.dup(1)
    os.dup2(2, 1)

    def send(**fields: Any) -> None:
        try:
            os.write(channel, json.dumps(fields).encode() + b"\n")
        except OSError:
            os._exit(1)  # the parent is gone

    jobs: dict[str, Callable[..., None]] = {"download": download, "quantise": quantise, "serve": serve}
    try:
        jobs[sys.argv[1]](send, *sys.argv[2:])
    except Exception as error:
        send(error=str(error))
    os._exit(0)  # without waiting for the engine's threads


if __name__ == "__main__":
    main()
