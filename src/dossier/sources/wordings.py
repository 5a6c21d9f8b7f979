"""Accounts label a row in set words, which are seldom those of the person who asks."""

import re

_LABELS = {
    r"(?<!deferred )revenues?|turnover": "net sales",
    r"net sales|(?<=total )sales|turnover": "revenue",
    r"(?<!gross )(?<!operating )(profits?|earnings(?! per))": "net income",
    r"operating profits?": "operating income",
    r"gross profits?": "gross margin",
    r"operating cash flows?|cash (flows? )?from operations": "net cash provided by operating activities",
    r"buybacks?": "repurchases",
    r"capex|capital expenditures?": "property and equipment",
    r"R&D": "research and development",
    r"SG&A": "selling, general and administrative",
    r"EPS": "per share",
    r"opex": "operating expenses",
    r"COGS": "cost of sales",
}


def other_wordings(query: str) -> list[str]:
    """The query in the words that a financial statement might use."""
    others = (re.sub(rf"\b({said})\b", label, query, flags=re.I) for said, label in _LABELS.items())
    return [other for other in others if other != query]
