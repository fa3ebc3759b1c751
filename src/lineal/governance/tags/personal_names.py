"""Which kind of personal data a column's name and type point to."""

import re
from typing import NamedTuple

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PEOPLE = (
    "customer|cust|user|client|person|people|employee|emp|staff|member|patient|student|contact|"
    "lead|subscriber|applicant|candidate|driver|guest|passenger|buyer|recipient|sender|requester|"
    "author|manager|owner|holder|cardholder|beneficiary|payee|payer|spouse|teacher|doctor|donor"
)
_THINGS = (
    "store|shop|warehouse|office|branch|company|server|host|site|plant|venue|product|pet|center|"
    "centre|facility|promotion"
)
# In health data a bare "ip" is an inpatient.
_CONNECTING = "source|src|origin|remote|request|login|signup|sign in|session|device|visitor|last"
_OF_THEIRS = "profile|detail|info|data|master|raw|history|v|csv|parquet|json|addresse?|demographic"
_ABOUT_PEOPLE = re.compile(rf"\b(?:{_PEOPLE})s?\b")
_TABLE_OF_PEOPLE = re.compile(rf"\b(?:{_PEOPLE})s?(?: (?:{_OF_THEIRS})s?)*$")
_ABOUT_THINGS = re.compile(rf"\b(?:{_THINGS})(?:e?s)?\b")
_TABLE_OF_THINGS = re.compile(rf"\b(?:{_THINGS})(?:e?s)?$")
# What only counts or flags the thing.
_NOT_THE_VALUE = re.compile(r"^(?:is|has|was|can|allow|use|num|n|count|total|avg|sum|send|show) ")
# These may follow the words that name the data.
_TAIL = r"(?: (?:number|num|no|nr|nbr|raw|text|value|line|primary|secondary|home|work|old|new))*"
_NEVER = re.compile(r"bool|^bit$")
_NUMBER = re.compile(r"int|num|dec|float|double|real|money|long|serial")
_TIME = re.compile(r"date|time")


class _Kind(NamedTuple):
    """`forms` are the types that it comes in, besides text. Some say little on their own."""

    tag: str
    what: str
    words: str
    forms: str = ""
    needs_person: bool = False


_KINDS = (
    _Kind("email", "an email address", "e ?mail(?: ?addr(?:ess)?)?|mail address"),
    _Kind("ip", "a device's address", "ip ?addr(?:ess)?|ipv|mac address|remote addr|imei", "n"),
    _Kind("ip", "a device's address", f"^ip|(?:{_PEOPLE}|{_CONNECTING}) ip", "n"),
    _Kind("phone", "a phone number", "(?:tele|cell|mobile)?phone(?:number)?|tel|msisdn|fax", "n"),
    _Kind("phone", "a phone number", "mobile (?:number|num|no)", "n"),
    _Kind("phone", "a phone number", "mobile|cell", "n", needs_person=True),
    _Kind("name", "a person's name", "(?:first|last|middle|given|family|maiden|sur) ?name"),
    _Kind("name", "a person's name", f"(?:[fl]|fore)name|(?:{_PEOPLE}) ?(?:full |display )?name"),
    _Kind(
        "name",
        "a person's name",
        "^(?:full ?|display |legal )?name|nick ?name|^login",
        needs_person=True,
    ),
    _Kind("name", "a person's name", "^full ?name"),
    _Kind(
        "birth", "a date of birth", "dob|date of birth|birth ?(?:date|day|dt|month|year)|born", "nt"
    ),
    _Kind(
        "id",
        "a government's number for a person",
        "ssn|nino|social security|national (?:id|insurance)|passport(?: id)?|tax ?(?:payer )?id|"
        "drivers? licen[cs]e|aadhaar|cpf",
        "n",
    ),
    _Kind("payment", "a card or bank account", "iban|cvv|cvc|credit ?card|bank account", "n"),
    _Kind("payment", "a card or bank account", "(?:card|cc|account|acct) (?:number|num|no)", "n"),
    _Kind(
        "address",
        "a postal address",
        "street(?: address| name)?|(?:home|billing|shipping|mailing|postal|delivery) addr(?:ess)?|"
        f"^addr(?:ess)?|(?:{_PEOPLE}) addr(?:ess)?",
    ),
    _Kind("address", "a postal code", "zip ?(?:code)?|post(?:al)? ?code", "n", needs_person=True),
    _Kind("location", "a position", "lat|lon|lng|latitude|longitude", "n", needs_person=True),
    _Kind("demographic", "a personal trait", "gender|sex|age|nationality", "n", needs_person=True),
    _Kind("demographic", "a personal trait", "race", needs_person=True),
    _Kind("demographic", "a personal trait", "ethnicity|religion|marital status"),
    _Kind("demographic", "a personal trait", "sexual orientation|political (?:party|opinion)"),
    _Kind("health", "health data", "diagnosis(?: code)?|blood type|mrn|medical record", "n"),
    _Kind("income", "a person's pay", "salary|wage|income", "n", needs_person=True),
    _Kind("credential", "a password", "password(?: hash)?|passwd|pwd"),
)
_PATTERNS = [(kind, re.compile(rf"\b(?:{kind.words}){_TAIL}$")) for kind in _KINDS]
_ANY = re.compile("|".join(f"(?:{pattern.pattern})" for _, pattern in _PATTERNS))


def personal_kind(dataset: str, column: str, declared: str) -> tuple[str, str] | None:
    """The kind and the reason. The telling words must end the name: `email_count` is a count."""
    words, declared = _words(column), declared.lower()
    if declared in ("inet", "macaddr"):
        return None if _ABOUT_THINGS.search(words) else ("ip", f"Its type is {declared}.")
    if not _ANY.search(words) or _NOT_THE_VALUE.match(words) or _NEVER.search(declared):
        return None
    table = _words(dataset.rpartition("/")[2])
    of_person = _ABOUT_PEOPLE.search(words) or _TABLE_OF_PEOPLE.search(table)
    if not _ABOUT_PEOPLE.search(words) and (
        _ABOUT_THINGS.search(words) or _TABLE_OF_THINGS.search(table)
    ):
        return None
    form = "t" if _TIME.search(declared) else "n" if _NUMBER.search(declared) else ""
    for kind, pattern in _PATTERNS:
        if pattern.search(words) and form in kind.forms and (of_person or not kind.needs_person):
            where = ", in data about people" * kind.needs_person
            return kind.tag, f"Its name suggests {kind.what}{where}."
    return None


def _words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()
