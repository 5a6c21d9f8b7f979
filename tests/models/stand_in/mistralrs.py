"""Takes the engine's place in the worker process. It echoes each request, or does what the last message says."""

import json
import os
import shutil
import time
from pathlib import Path
from types import SimpleNamespace as Fields

ModelDType = Fields(BF16="bf16")
Which = Fields(Plain=lambda folder, **options: Fields(folder=Path(folder), options=options))
ChatCompletionRequest = dict


class Runner:
    def __init__(self, which, **_):
        print("engine log")
        os.write(2, b"engine log\n")
        if target := which.options.get("write_uqff"):
            Path(target).write_text("quantised")
            if (which.folder / "broken").exists():
                raise ValueError("unknown architecture")
            shutil.copy(which.folder / "config.json", Path(target).parent)

    def send_chat_completion_request(self, request):
        order = request["messages"][-1]["content"]
        if order == "overflow":
            raise ValueError("Prompt sequence length is greater than 8192, perhaps consider using `truncate_sequence`?")
        if order == "crash":
            os._exit(3)
        if order == "hang":
            time.sleep(600)
        delta = Fields(content=json.dumps(request | {"pid": os.getpid()}), reasoning_content=None, tool_calls=None)
        choice = Fields(delta=delta, finish_reason="length" if order == "ramble" else "stop")
        yield Fields(choices=[choice], usage=Fields(prompt_tokens=5, completion_tokens=2))
