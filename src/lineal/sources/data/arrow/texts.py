"""Makes typed arrays of the text in which a server sends values."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

import pyarrow
from pyarrow import compute

from lineal.sources.data.arrow.table import Decode

TEXT, DOUBLE, TIME = pyarrow.string(), pyarrow.float64(), pyarrow.time64("us")
MOMENT, INSTANT = pyarrow.timestamp("us"), pyarrow.timestamp("us", "UTC")
MOST_DIGITS = 38
DAY = 86_400 * 10**6
_DIGITS_OF_DOUBLE = 15
_DAYS_IN_400_YEARS = 146_097
_MOMENT = re.compile(r"(\d+)-(\d\d)-(\d\d)(?:[ T]([\d:.]+))?(?:\+00)?( BC)?")


def strings(values: Any) -> pyarrow.Array:
    return values if isinstance(values, pyarrow.Array) else pyarrow.array(values, TEXT)


def cast_to(kind: pyarrow.DataType) -> Decode:
    return lambda values: strings(values).cast(kind)


def each_by(parse: Callable[[Any], object], kind: pyarrow.DataType) -> Decode:
    def decode(values: Any) -> pyarrow.Array:
        listed = values.to_pylist() if isinstance(values, pyarrow.Array) else values
        return pyarrow.array([None if each is None else parse(each) for each in listed], kind)

    return decode


def number_type(whole_digits: int, scale: int, is_finite: bool = True) -> pyarrow.DataType:
    """No DECIMAL holds NaN or infinity. Text holds what a DOUBLE would round."""
    if is_finite and whole_digits + scale <= MOST_DIGITS:
        return pyarrow.decimal128(MOST_DIGITS, scale)
    return DOUBLE if whole_digits + scale <= _DIGITS_OF_DOUBLE else TEXT


def long_numbers(kind: pyarrow.DataType) -> Decode:
    """For numbers that fit only without the zeros at their end."""
    return lambda values: compute.replace_substring_regex(
        strings(values), r"(\.\d*[1-9])0+$|\.0+$", r"\1"
    ).cast(kind)


def microseconds(clock: str) -> int:
    """Of `-838:59:59.5` too."""
    whole, _, fraction = clock.removeprefix("-").partition(".")
    hours, minutes, seconds = map(int, whole.split(":"))
    total = ((hours * 60 + minutes) * 60 + seconds) * 10**6 + int(fraction.ljust(6, "0"))
    return -total if clock.startswith("-") else total


def moments(kind: pyarrow.DataType) -> Decode:
    """Dates or timestamps, also infinite ones and those outside the years 1 to 9999."""
    unit, most = (DAY, 2**31 - 1) if kind == pyarrow.date32() else (1, 2**63 - 1)
    ends = {"infinity": most, "-infinity": -most}
    slowly = each_by(lambda text: ends.get(text) or _since_1970(text) // unit, kind)

    def decode(values: Any) -> pyarrow.Array:
        try:
            return strings(values).cast(kind)
        except pyarrow.ArrowInvalid:
            return slowly(values)

    return decode


def _since_1970(text: str) -> int:
    if not (found := _MOMENT.fullmatch(text)):
        raise ValueError(text)
    year, month, day = map(int, found.groups()[:3])
    cycles, year = divmod((1 - year if found[5] else year) - 2000, 400)
    days = (date(2000 + year, month, day) - date(1970, 1, 1)).days + cycles * _DAYS_IN_400_YEARS
    return days * DAY + microseconds(found[4] or "0:0:0")


def uuids(values: Any) -> pyarrow.Array:
    decode = each_by(lambda text: bytes.fromhex(text.replace("-", "")), pyarrow.binary(16))
    return pyarrow.ExtensionArray.from_storage(pyarrow.uuid(), decode(values))


def json_texts(values: Any) -> pyarrow.Array:
    return pyarrow.ExtensionArray.from_storage(pyarrow.json_(), strings(values))
