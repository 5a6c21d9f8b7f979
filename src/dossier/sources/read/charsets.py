"""Turns bytes into text."""


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is the charset that a server states. A byte-order mark or valid UTF-8 overrules it."""
    from chardet import EncodingEra, detect
    from chardet.output_names import PREFERRED_SUPERSET
    from chardet.registry import lookup_encoding

    label = lookup_encoding(declared or "") or ""
    stated = PREFERRED_SUPERSET.get(label, label)  # as in a browser, Latin-1 means Windows-1252
    found = detect(
        data,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        encoding_era=EncodingEra.ALL if stated else EncodingEra.MODERN_WEB,
        include_encodings=("utf-8", "utf-8-sig", "utf-16", stated) if stated else None,
        no_match_encoding=stated or "cp1252",
    )
    return data.decode(found["encoding"] or "utf-8", "replace")  # it names none for what looks binary
