"""Length-prefixed messages between the reader and its workers."""

from typing import IO


def send(stream: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        stream.write(len(message).to_bytes(8))
        stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    prefix = stream.read(8)
    size = int.from_bytes(prefix)
    message = stream.read(size)
    if len(prefix) < 8 or len(message) < size:
        raise EOFError
    return message
