"""Dates as people write them in a setting or a recipe."""

import re
from datetime import date, datetime

HOW = "a year, month or day, such as 2024, 2024-03 or 2024-03-31"


def first_day(written: object) -> date:
    """A year or a month stands for its first day. Raises ValueError, also for 01/02/2024, which has two readings."""
    text = str(written).strip()
    if found := re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", text):
        return date(*(int(part or 1) for part in found.groups()))
    return datetime.fromisoformat(text).date()
