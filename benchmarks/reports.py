"""How many of the addresses that other tools' reports cite are tied to a claim by a whole audit with --no-web.

    python benchmarks/reports.py REPORTS.jsonl.gz [--misses]

Each line holds a `report`. The cited addresses are found here by rules of their own, which share no code with the
parser: the address of each numbered entry whose number is cited in the text, and each address linked in the text.
"""

import argparse
import asyncio
import gzip
import json
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from dossier import api

URL = re.compile(r"https?://[^\s<>\"\]`，。；（）]+")
ENTRY = re.compile(r"(?m)^[-* ]*(?:\[(\d+)\](?!\()|(\d+)\.) ?(.*(?:\n\W*http.*)?)")
LIST_TITLE = re.compile(r"(?im)^[#* \d.、一-十]*(?:sources|references|.{0,4}(?:参考文献|参考资料|来源).{0,6})[:：* ]*$")


def key(url):
    return re.split(r"[#)]|[?&]utm_", url.replace("\\", ""))[0].rstrip(".,;:/*")


def cited_addresses(text):
    text = re.sub(r"(?s)```.*?```|`[^`\n]+`", "", text)
    titles = list(LIST_TITLE.finditer(text))
    body, listing = (text[: titles[-1].start()], text[titles[-1].end() :]) if titles else (text, "")
    numbers = set()
    for marker in re.findall(r"[\[【](\d[\d, –-]*)[\]】](?!\]?\(http)", body):
        for item in marker.split(","):
            if ends := [int(end) for end in re.findall(r"\d+", item)]:
                numbers.update(range(ends[0], ends[-1] + 1))
    entries = [rest for bracketed, plain, rest in ENTRY.findall(listing) if int(bracketed or plain) in numbers]
    return {key(url) for part in [body, *entries] for url in URL.findall(part)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each address that was not tied")
    arguments = parser.parse_args()
    totals = {"English": Counter(), "Chinese": Counter()}
    with gzip.open(arguments.reports, "rt", encoding="utf-8") as lines, tempfile.TemporaryDirectory() as runs:
        settings = api.Settings(report_dir=Path(runs))
        for number, line in enumerate(lines):
            text = json.loads(line)["report"]
            started = time.process_time()
            claims = asyncio.run(api.audit_text(text, web=False, settings=settings)).claims
            seconds = time.process_time() - started
            cited, tied = cited_addresses(text), {key(found.source) for claim in claims for found in claim.evidence}
            totals["Chinese" if len(re.findall("[一-鿿]", text)) > len(text) / 10 else "English"].update(
                reports=1,
                cited=len(cited),
                tied=len(cited & tied),
                extra=len(tied - cited),
                claims=len(claims),
                with_citation=sum(bool(claim.evidence) for claim in claims),
                unresolved=sum(claim.verdict == "unresolved" for claim in claims),
                milliseconds=round(seconds * 1000),
            )
            if arguments.misses:
                for address in sorted(cited ^ tied):
                    print(number, "missed" if address in cited else "extra", address)
    for language, total in totals.items():
        print(f"{language}: {total['tied'] / max(1, total['cited']):.1%} tied", dict(total))


if __name__ == "__main__":
    main()
