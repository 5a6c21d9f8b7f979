"""Names, quotations and addresses are the source's own."""

import re
from collections.abc import Iterator

from dossier.text.words import fold
from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Text
from dossier.verify.matching import Match, own_keys
from dossier.verify.rules.syntax import abbreviates
from dossier.verify.statement import ADDRESS, Statement, Token

_QUOTATION = re.compile(r'"([^"]+)"|(?<![\w\'])\'([^\']+ [^\']+)\'(?!\w)')
_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_ELLIPSIS = re.compile(r"\.\.\.|…|\[[^\]]*\]")


def _evidence(text: Text) -> Iterator[str]:
    yield fold(text.title.text)
    if text.allowed is None:
        yield text.page.folded
    else:
        yield " ".join(text.page.folded[slice(*text.page.spans[at])] for at in sorted(text.allowed))


def _has_words(match: Match, words: list[str]) -> bool:
    """Whether the source has these words or letters in a row, however it spaces and punctuates them."""
    pieces = [piece for text in match.texts for piece in _evidence(text)]
    pieces += (fold(statement.text) for sentence in match.chosen for statement in sentence.frame)
    # Compiling a pattern costs more than ruling most pages out.
    if pieces := [piece for piece in pieces if _letters("".join(words)) in _letters(piece)]:
        pattern = re.compile(r"(?<![a-z0-9])" + r"[\W_]*".join(map(re.escape, words)) + r"(?![a-z0-9])")
        return any(map(pattern.search, pieces))
    return False


def _letters(folded: str) -> bytes:
    return folded.encode("ascii", "ignore").translate(None, _NOT_LETTERS)


def check_quotations(match: Match) -> Iterator[Problem]:
    claim = match.claim.text
    for found in _QUOTATION.finditer(fold(claim)):
        inside = [token for token in match.claim.content if found.start() < token.start < found.end()]
        if len(inside) > 1 and all(token.kind != "word" or token.opens or len(token.form) < 2 for token in inside):
            continue  # a title, which is checked as names
        for piece in _ELLIPSIS.split(found[1] or found[2]):
            words = re.findall(r"[^\W_]+", piece)
            if words and not _has_words(match, words):
                yield Problem(
                    "partial",
                    f"the source does not have the words {quoted(claim[found.start() + 1 : found.end() - 1])}",
                )
                break


def check_addresses(match: Match, sources: list[str]) -> Iterator[Problem]:
    def bare(address: str) -> str:
        return re.sub(r"^(?:https?://)?(?:www\.)?|/$", "", address.lower())

    for address in ADDRESS.findall(match.claim.text):
        pattern = re.compile(rf"(?<![\w-]){re.escape(bare(address))}/?(?![\w/-]|\.\w)")
        if bare(address) not in map(bare, sources) and not any(pattern.search(t.page.folded) for t in match.texts):
            yield Problem("partial", f"the source does not have the address {address}")


def _initials(statement: Statement) -> str:
    """The first letters of a statement's names, with a space wherever another word comes between."""
    return "".join(token.form[0] if token.kind == "name" or token.opens else " " for token in statement.content)


def _abbreviated(match: Match, run: list[Token]) -> bool:
    """Whether one side writes out what the other gives by its initials."""
    statements = [s for sentence in match.pool for s in (sentence.statement, sentence.text.title)]
    if len(run) == 1 and match.claim.words(run[0]).rstrip("s").isupper() and len(run[0].entry.stem) > 1:
        letters = run[0].entry.stem
        return any(letters in _initials(statement) for statement in statements)
    labels = (sentence.statement.content[: len(run)] for sentence in match.chosen if sentence.row)
    if any(abbreviates(run, label) for label in labels):
        return True
    ours = _initials(match.claim)
    around = ours[: run[0].place].rpartition(" ")[2] + ours[run[0].place :].partition(" ")[0]
    short = (t for s in statements for t in s.content if len(t.form) > 2 and s.words(t).isupper())
    return any(token.form in around and len(token.form) >= len(run) for token in short)


def _other_name(match: Match, run: list[Token], token: Token) -> str | None:
    """The source's name that shares the rest of this one: Brisa Dairy for Corvo Dairy."""
    for mate in run:
        link = match.counterpart(mate)
        if link is None or abs(mate.place - token.place) != 1:
            continue
        source = link.sentence.statement
        for theirs in source.names():
            other = source.beside(link.token, token.place - mate.place)
            if link.token in theirs and other in theirs and not match.claimed(link.sentence, other):
                return None if other.tagged("titles") else source.words(theirs[0], theirs[-1])
    return None


def _known(match: Match, token: Token, run: list[Token]) -> bool:
    if token in match.found or match.counterparts(token) or token.tagged("titles"):
        return True
    stem = own_keys(token)
    if any(text.holding(stem) for text in match.texts):
        return True
    # A passage may use a surname, or a pronoun, for someone who is named in full outside it.
    if any(mate in match.found for mate in run) or any(sentence.refers_back for sentence in match.chosen):
        earlier = (min(s.text.page.holding(stem), default=s.at) < s.at for s in match.chosen)
        return any(earlier)
    return False


def check_names(match: Match) -> Iterator[Problem]:
    claim = match.claim
    for run in claim.names():
        missing = [token for token in run if not _known(match, token, run)]
        if not missing or _abbreviated(match, run):
            match.found.update(run)
            continue
        written = claim.words(run[0], run[-1])
        if other := _other_name(match, run, missing[0]):
            yield says_otherwise(other, written)
        elif not _has_words(match, re.findall(r"[^\W_]", fold(written).removesuffix("'s"))):
            doubtful = len(run) == 1 and run[0].opens
            yield Problem("partial", f"the source does not mention {quoted(written)}", wording=doubtful)
