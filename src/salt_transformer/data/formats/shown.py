"""A workbook's numbers, dates and times as its cells show them. openpyxl reads a cell's format but can't apply it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

# Quoted text, an escaped character, padding, and a currency, colour, condition or locale.
_LITERAL = r""""[^"]*"|[\\_*].|\[[^\]]*\]"""
_SECTION = re.compile(rf"(?:{_LITERAL}|[^;])+")
_NUMBER_PART = re.compile(rf"{_LITERAL}|General|(?:[#0?]+ +)?[#0?]+/[#?\d]+|[#0?,.]*[#0?][#0?,.]*(?:E[+-]0+)?|.", re.I)
_TIME_PART = re.compile(rf"\[(?:h+|m+|s+)\]|{_LITERAL}|AM/PM|A/P|y+|m+|d+|h+|s+|\.0+|.", re.I)
# These show as the reader's own computer writes dates, which the file does not record.
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}


def show_number(value: float, cell_format: str) -> str:
    sections = _SECTION.findall(cell_format) or ["General"]
    section = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    parts = _NUMBER_PART.findall(sections[section])
    size = abs(Decimal(f"{value:.15g}")) * 100 ** parts.count("%")  # Excel keeps 15 digits
    places = [at for at, part in enumerate(parts) if re.match("(?i)[,.]*[#0?]|general|@", part)]
    shown = list(map(_literal, parts))
    if len(places) > 1:  # the digits are dealt out from the right, as in 0000-000000
        digits = _digits(size, "".join(parts[at] for at in places))
        for at in reversed(places[1:]):
            digits, shown[at] = digits[: -len(parts[at])], digits[-len(parts[at]) :]
        shown[places[0]] = digits
    elif places:
        shown[places[0]] = _digits(size, parts[places[0]])
    return "-" * (value < 0 and section == 0) + "".join(shown).strip()


def _digits(size: Decimal, pattern: str) -> str:
    if not re.match("[,.]*[#0?]", pattern):
        return f"{size.normalize():f}"
    if "/" in pattern:
        whole, below = int(size) if " " in pattern else 0, pattern.partition("/")[2]
        part = Fraction(size - whole).limit_denominator(int(below) if below.isdigit() else 10 ** len(below) - 1)
        return " ".join(str(number) for number in (whole, part) if number) or "0"
    pattern, scientific, _ = pattern.upper().partition("E")
    size /= 1000 ** (len(pattern) - len(pattern.rstrip(",")))
    before, _, after = pattern.rstrip(",").partition(".")
    if scientific:
        return f"{float(size):.{len(after)}E}"
    rounded = size.scaleb(len(after)).to_integral_value(ROUND_HALF_UP).scaleb(-len(after))
    units, _, decimals = f"{rounded:{',' * (',' in before)}.{len(after)}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return units.lstrip("0").zfill(before.count("0")) + (f".{decimals}" if decimals else "")


def show_time(value: date | time | timedelta, cell_format: str) -> str:
    if isinstance(value, timedelta):
        moment = datetime.min + abs(value)
    elif isinstance(value, time):
        moment = datetime.combine(datetime.min, value)
    else:
        moment = datetime.fromisoformat(value.isoformat())
    parts = _TIME_PART.findall(_SECTION.findall(_LOCAL_DATES.get(cell_format, cell_format))[0])
    codes = [part.lower() for part in parts]
    hour = (moment.hour - 1) % 12 + 1 if {"am/pm", "a/p"} & set(codes) else moment.hour
    half, seconds = "AM" if moment.hour < 12 else "PM", int((moment - datetime.min).total_seconds())
    words = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "yy": "%y", "yyyy": "%Y", "am/pm": half}
    words |= {"a/p": half[0], "y": "%y", "yyy": "%Y", "mmmmm": f"{moment:%b}"[0]}
    units = [(at, code.strip("[")[0]) for at, code in enumerate(codes) if re.fullmatch(r"\[?[ymdhs]+\]?", code)]
    shown = [moment.strftime(words[code]) if code in words else _literal(parts[at]) for at, code in enumerate(codes)]
    for number, (at, unit) in enumerate(units):
        # `m` is the minute after an hour or before a second, and otherwise the month.
        is_minute = (number and units[number - 1][1] == "h") or "s" in dict(units[number + 1 : number + 2]).values()
        numbers = {"d": moment.day, "h": hour, "m": moment.minute if is_minute else moment.month, "s": moment.second}
        if codes[at].startswith("["):
            shown[at] = str(seconds // {"h": 3600, "m": 60}.get(unit, 1))
        elif codes[at] not in words:
            shown[at] = str(numbers.get(unit, moment.year)).zfill(min(2, len(codes[at])))
    return "".join(shown).strip()


def _literal(part: str) -> str:
    if part.startswith("[$"):
        return part[2:-1].partition("-")[0]
    return {'"': part[1:-1], "\\": part[1:], "[": "", "_": "", "*": ""}.get(part[0], part)
