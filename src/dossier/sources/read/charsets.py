"""Turns bytes into text."""

# A few signs among plain letters fit many code pages equally, and then the commonest is the best guess.
_HEAD_START = {"Windows-1252": 0.02, "Windows-1254": 0.02}


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is the charset that a server states. A byte-order mark or valid UTF-8 overrules it."""
    from chardet import EncodingEra, detect_all
    from chardet.output_names import PREFERRED_SUPERSET
    from chardet.registry import lookup_encoding

    label = lookup_encoding(declared or "") or ""
    stated = PREFERRED_SUPERSET.get(label, label)  # as in a browser, Latin-1 means Windows-1252
    guesses = detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        encoding_era=EncodingEra.ALL if stated else EncodingEra.MODERN_WEB,
        include_encodings=("utf-8", "utf-8-sig", "utf-16", stated) if stated else None,
        no_match_encoding=stated or "cp1252",
    )
    found = max(guesses, key=lambda guess: guess["confidence"] + _HEAD_START.get(guess["encoding"] or "", 0))
    return data.decode(found["encoding"] or "utf-8", "replace")  # it names none for what looks binary
