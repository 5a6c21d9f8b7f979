"""The process that parses. It answers one request at a time, and ends when its parent does."""

import faulthandler
import json
import os
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from dossier.core.errors import SourceError
from dossier.sources.read import limits, wire
from dossier.sources.read.formats import parse

Requests = SimpleQueue[tuple[bytes, bytes]]


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get into the replies
    _limit_memory()
    requests: Requests = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        header, data = requests.get()
        request = json.loads(header)
        # This timer runs outside the interpreter lock, so it ends even an orphan that is stuck in C code.
        faulthandler.dump_traceback_later(request.pop("seconds") + 5, exit=True)
        try:
            reply = "", parse(data, **request).model_dump_json()
        except SourceError as error:
            reply = error.failure, error.message
        except MemoryError:
            reply = "too_large", "Reading it takes more memory than the limit allows."
        except Exception as error:  # parsers raise all kinds of things at damaged files
            reply = "broken", f"It is damaged and cannot be read ({type(error).__name__})."
        faulthandler.cancel_dump_traceback_later()
        wire.send(replies, *(part.encode(errors="replace") for part in reply))


def _listen(requests: Requests) -> None:
    """The pipe closes however the parent ends, which is noticed here even in the middle of a parse."""
    try:
        while True:
            requests.put((wire.receive(sys.stdin.buffer), wire.receive(sys.stdin.buffer)))
    finally:
        os._exit(0)


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # a lower limit is already set, or the system has none
            resource.setrlimit(resource.RLIMIT_DATA, (limits.MEMORY_BYTES, limits.MEMORY_BYTES))


if __name__ == "__main__":
    main()
