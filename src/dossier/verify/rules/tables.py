"""A figure taken from a table belongs to its row, its column and the table's stated scale."""

from collections import Counter
from itertools import pairwise

from dossier.text.figures import Date
from dossier.verify.findings import Problem, quoted, says_otherwise
from dossier.verify.located import Link, Sentence
from dossier.verify.matching import Match, same_word
from dossier.verify.page import Page, cells
from dossier.verify.quantities import agrees
from dossier.verify.readings import column_of, heading_of, in_brackets, table_readings
from dossier.verify.rules.segments import dates_in, figure_of, segment
from dossier.verify.rules.syntax import abbreviates, is_verb, phrase_start
from dossier.verify.statement import Token

_SCALES = {10**3: "thousand", 10**6: "million", 10**9: "billion"}
_ROWS_COMPARED = 40


def cell_problem(match: Match, token: Token, link: Link) -> Problem | None:
    column = column_at(link)
    if column == 0:
        return None
    return (
        other_row(match, token, link)
        or _other_label(match, link)
        or other_column(match, token, link, column)
        or _sign(match, token, link)
        or _other_direction(match, token, link)
    )


def column_at(link: Link) -> int:
    return column_of(link.sentence.statement.text, link.token)


def held_by(words: list[Token], label: list[Token]) -> set[Token]:
    held: set[Token] = set()
    for other in label:  # each answers for one word: "income before income taxes" is not "income taxes"
        held.update([word for word in words if word not in held and _same_label(word, other)][-1:])
    return held


def cell_words(match: Match, token: Token, link: Link) -> str:
    """The figure of a row that the claim is about, with the table's scale."""
    sentence, source = link.sentence, link.sentence.statement
    if figure_of(token).kind != "number":
        return link.words
    numbers = [other for other in source.figures if column_of(source.text, other)] or [link.token]
    best = max(numbers, key=lambda t: (_column_fit(match, token, sentence, column_of(source.text, t)), t is link.token))
    scale = table_readings(sentence.text.page, sentence.at)[best][0].scale // figure_of(best).scale
    return f"{source.words(best)} {_SCALES.get(scale, '')}".strip()


def _cell(page: Page, at: int, column: int) -> str:
    line = page.sentence(at)
    spans = cells(line)
    return line[slice(*spans[column])].strip() if column < len(spans) else ""


def said_of(match: Match, token: Token) -> list[Token]:
    return [word for word in segment(match.claim, token) if word is not token]


def row_label(page: Page, at: int) -> list[Token]:
    """A row's words outside its cells of plain numbers."""
    statement = page.statement(at)
    return [
        token
        for token in statement.content
        if not token.figure or token.figure.kind == "date" or not column_of(statement.text, token)
    ]


def row_fit(words: list[Token], page: Page, at: int) -> tuple[set[Token], float]:
    """The claim's words that a row's label holds, and the share of the label that they make up."""
    label, section = row_label(page, at), page.rows[at].section
    above = [] if section is None else row_label(page, section)
    held = held_by(words, label + above)
    if short := next((run for run in map(list, pairwise(words)) if abbreviates(run, label)), None):
        return held | set(short), 1.0
    # A label such as "Net sales: Services" starts with its section.
    colon = page.sentence(at).rfind(": ", 0, label[-1].start) if label else -1
    own = [token for token in label if token.start > colon and not token.light] or label
    return held, sum(any(_same_label(word, other) for word in held) for other in own) / max(1, len(own))


def _same_label(word: Token, other: Token) -> bool:
    # Rows are often near synonyms of each other, so only the same word will do.
    return same_word(word, other) if word.figure else word.entry.stem == other.entry.stem


def likely_rows(words: list[Token], page: Page, at: int) -> list[int]:
    """The page's rows that hold most of these words, the nearest first."""
    keys = [{str(figure_of(word).date[0])} if word.figure else {word.entry.stem} for word in words]
    counts = Counter(other for each in keys for other in page.holding(each) if other in page.rows)
    top = page.rows[at].top
    near = sorted((other for other in counts if page.rows[other].top == top), key=lambda other: abs(other - at))
    return list(dict.fromkeys([*near[:_ROWS_COMPARED], *(other for other, _ in counts.most_common(_ROWS_COMPARED))]))


def _is_unnamed_total(words: list[Token], label: list[Token]) -> bool:
    return any(token.tagged("totals") for token in label) and not any(word.tagged("totals") for word in words)


def _names_a_part(match: Match, token: Token, link: Link, column: int) -> bool:
    """Whether the figure is in a column of totals, and the claim has the whole heading of another."""
    page, at, words = link.sentence.text.page, link.sentence.at, said_of(match, token)
    own, heading = heading_of(page, at, column_at(link)), heading_of(page, at, column)
    held = held_by(words, heading)
    return _is_unnamed_total(words, own) and len(held) == len(heading) and bool(held - held_by(words, own))


def _fits_better(words: list[Token], sentence: Sentence, other: int) -> bool:
    page, at = sentence.text.page, sentence.at
    if page.rows[other].top != page.rows[at].top:
        words = [word for word in words if not word.figure]
    (held, share), (theirs, their_share) = row_fit(words, page, at), row_fit(words, page, other)
    exact = their_share == 1 > share and len(theirs) == len(held) > 0
    if page.rows[other].top == page.rows[at].top:
        if theirs == held and their_share == 1 and _is_unnamed_total(words, row_label(page, at)):
            return not any(token.tagged("totals") for token in row_label(page, other))
        return (len(theirs) > len(held) or exact) and (share < 1 or held < theirs)
    # Another table is about other things, so its row must be the very one that the claim names.
    header = [token for line in page.rows[at].header for token in page.statement(line).content]
    more = [word for word in theirs - held if not (word.light or any(_same_label(word, t) for t in header))]
    return their_share == 1 and ((exact and theirs == held) or (bool(more) and (held < theirs or share < 1)))


def other_row(match: Match, token: Token, link: Link) -> Problem | None:
    page, at, row = link.sentence.text.page, link.sentence.at, link.sentence.row
    assert row is not None
    written, label = match.claim.words(token), _cell(page, at, 0)
    close = said_of(match, token)
    everything = [word for word in match.claim.content if word in close or not word.figure]
    words = close if row_fit(close, page, at)[0] or len(match.claim.figures) == 1 else everything
    for other in likely_rows(close, page, at):
        if other in (at, row.section) or not page.statement(other).figures:
            continue
        same = (agrees(figure_of(token), f) for figures in table_readings(page, other).values() for f in figures)
        if _fits_better(close, link.sentence, other) and not any(same):
            wanted = Link(Sentence(link.sentence.text, other), page.statement(other).figures[-1], 0)
            return Problem(
                "conflict",
                f"the table gives {cell_words(match, token, wanted)} for {quoted(_cell(page, other, 0))}; "
                f"{written} is in the row {quoted(label)}",
            )
    named = row_label(page, at)
    if named and not any(match.claimed(link.sentence, word) for word in named) and not row_fit(words, page, at)[0]:
        return Problem("partial", f"the table has {written} in the row {quoted(label)}, which the claim does not name")
    return None


def _other_label(match: Match, link: Link) -> Problem | None:
    """ "Operating income" is not the row "Net income"."""
    sentence, claim = link.sentence, match.claim
    label = row_label(sentence.text.page, sentence.at)
    source = sentence.statement
    said = {token.form for token in claim.tokens}
    starts = [*sentence.links, *(phrase_start(claim, token) for token in sentence.links if not token.figure)]
    ours = {word.form for token in starts for word in token.before if word.tagged("of_rows")}
    theirs = {token.form for token in source.tokens if token.tagged("of_rows")}
    joined = next((token for token in label if any(word.form == "and" for word in token.before)), None)
    named = [token for token in label if match.claimed(sentence, token)]
    only_the_last = joined and named and named[0] is joined and len(named) * 2 < len(label) and ":" not in source.text
    row = quoted(_cell(sentence.text.page, sentence.at, 0))
    if ours - theirs or (theirs - said - {"other"}) or only_the_last:
        return Problem("conflict", f"{link.words} is in the row {row}, which is not the one that the claim names")
    for first, second in pairwise(label):
        if match.claimed(sentence, first) or first.light or second.before or first.part != second.part:
            continue
        for noun in (word for word, found in sentence.links.items() if second in found and not word.before):
            word = claim.beside(noun, -1)
            if word is None or word.figure or word.light or word.part != noun.part or word.form.endswith("'s"):
                continue
            if _is_quarter(word, first, match):
                continue
            name = word.kind == "name" and not word.opens
            if not (name or word in sentence.links or is_verb(claim, word) or word.form.endswith("ly")):
                return says_otherwise(quoted(sentence.statement.words(first, second)), quoted(claim.words(word, noun)))
    return None


def _other_direction(match: Match, token: Token, link: Link) -> Problem | None:
    """A rise or a fall agrees with the columns' dates."""
    page, at, source = link.sentence.text.page, link.sentence.at, link.sentence.statement
    moves = [word for word in match.claim.clause_of(token) if word.entry.direction and word not in link.sentence.links]
    if (
        len(moves) != 1
        or moves[0].negation
        or figure_of(link.token).unit == "%"
        or in_brackets(source.text, link.token)
    ):
        return None
    series: list[tuple[Date, Token]] = []
    own = heading_of(page, at, column_of(source.text, link.token))
    for other in source.figures:
        heading = heading_of(page, at, column_of(source.text, other))
        if len(dates := dates_in(heading)) == 1 and _undated(heading) == _undated(own) and figure_of(dates[0]).value:
            series.append((figure_of(dates[0]).date, other))
    if len(series) != 2 or link.token not in (series[0][1], series[1][1]):
        return None
    (_, earlier), (_, later) = sorted(series, key=lambda each: [part or 0 for part in each[0]])
    change = figure_of(later).value - figure_of(earlier).value
    if link.token is not later or in_brackets(source.text, earlier) or change * moves[0].entry.direction >= 0:
        return None
    went = f"{'a rise' if change > 0 else 'a fall'} from {source.words(earlier)} to {source.words(later)}"
    return Problem("conflict", f"the table shows {went}; the claim says {quoted(match.claim.words(moves[0]))}")


def _undated(heading: list[Token]) -> list[str]:
    return [token.form for token in heading if token not in dates_in(heading)]


def _is_quarter(word: Token, other: Token, match: Match) -> bool:
    """A filing heads a quarter's column "three months"."""
    unit = word.figure.unit if word.figure else match.claim.lexicon.notation.units.get(word.form)
    quarterly = unit == "quarter" or match.claim.lexicon.notation.periods.get(word.form) == "quarter"
    return quarterly and other.figure is not None and other.figure.value == 3 and other.figure.unit == "month"


def _column_fit(match: Match, token: Token, sentence: Sentence, column: int) -> int:
    heading = heading_of(sentence.text.page, sentence.at, column)
    close = said_of(match, token)
    rest = [word for word in match.claim.content if word not in close and word is not token]

    def held(words: list[Token]) -> int:
        return sum(any(_same_label(w, other) or _is_quarter(w, other, match) for other in heading) for w in words)

    return 10 * held(close) + held(rest)


def other_column(match: Match, token: Token, link: Link, column: int) -> Problem | None:
    sentence, source = link.sentence, link.sentence.statement
    page, row = sentence.text.page, sentence.row
    if row is None or not row.header:
        return None
    heading = quoted(" ".join(_cell(page, line, column) for line in row.header))
    written = match.claim.words(token)
    fit = _column_fit(match, token, sentence, column)
    dated = dates_in(said_of(match, token))
    for other in source.figures:
        if not dated and match.claimed(sentence, other):
            continue  # "from $63 million a year earlier": the dates in the claim are the other figure's
        place = column_of(source.text, other)
        comparable = figure_of(other).kind == figure_of(link.token).kind and other not in sentence.links[token]
        if not (place and comparable):
            continue
        if _column_fit(match, token, sentence, place) > fit or _names_a_part(match, token, link, place):
            if (figure_of(other).unit == "%") != (figure_of(link.token).unit == "%"):
                continue
            wanted = cell_words(match, token, Link(sentence, other, 0))
            return Problem("conflict", f"the table says {wanted}; {written} is in the column {heading}")
    ours, theirs = dates_in(said_of(match, token)), dates_in(heading_of(page, sentence.at, column))
    if (
        ours
        and theirs
        and not any(same_word(date, other) or same_word(other, date) for date in ours for other in theirs)
    ):
        return Problem("conflict", f"{written} is in the column {heading}; the claim says {match.claim.words(ours[0])}")
    return None


def _sign(match: Match, token: Token, link: Link) -> Problem | None:
    """Brackets make "Net income (loss)" a loss."""
    source = link.sentence.statement
    label = row_label(link.sentence.text.page, link.sentence.at)
    aside = [word for word in label if source.text[word.start - 1 : word.start] == "(" and word.entry.against]
    if not aside or not any(word.entry.keys & aside[0].entry.against for word in label):
        return None
    negative = in_brackets(source.text, link.token) or figure_of(link.token).value < 0
    says_negative = figure_of(token).value < 0 or any(same_word(word, aside[0]) for word in match.claim.content)
    copied = all(match.claimed(link.sentence, word) for word in label if word.entry.against)  # "gains/losses"
    if negative == says_negative or copied:
        return None
    return Problem("conflict", f"the table shows {link.words} as {'negative' if negative else 'positive'}")
