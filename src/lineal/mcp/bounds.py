"""Keeps an answer small, whatever the graph holds, and says what was left out."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec

from lineal.mcp.masking import masked
from lineal.model.phrases import shortened

Json = dict[str, Any]
MOST_CHARACTERS = 16_000
_BESIDE = 10
# The longest text and the longest list inside an item. Each is tried until the answer fits.
_DETAILS = ((600, 12), (150, 4), (40, 1))


@dataclass(slots=True)
class Draft:
    """`limit` and `offset` page the list under the key `main`. `narrow` says how else to go on."""

    body: Json
    main: str
    limit: int
    offset: int = 0
    narrow: str = ""


def encoded(answer: object) -> str:
    return msgspec.json.encode(answer).decode()


def bounded(draft: Draft) -> Json:
    """Lists lose their ends, the bulkiest first. The main one keeps an item, so paging goes on."""
    for detail in _DETAILS:
        page = _Page(draft, *detail)
        while (excess := len(encoded(answer := page.answer())) - MOST_CHARACTERS) > 0:
            if not page.shorten(excess):
                break
        else:
            break
    return answer


class _Page:
    def __init__(self, draft: Draft, longest: int, most: int) -> None:
        self._draft, self._longest, self._most = draft, longest, most
        self._is_clipped = False
        body = draft.body
        self._totals = {key: len(value) for key, value in body.items() if isinstance(value, list)}
        self._body = {
            key: [*map(self._compact, value[self._window(key)])]
            if key in self._totals
            else self._compact(value)
            for key, value in body.items()
            if key == draft.main or _says_something(value)
        }

    def _window(self, key: str) -> slice:
        draft = self._draft
        return (
            slice(draft.offset, draft.offset + draft.limit) if key == draft.main else slice(_BESIDE)
        )

    def _compact(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {k: self._compact(v) for k, v in value.items() if _says_something(v)}
        if isinstance(value, list):
            more = [f"… {len(value) - self._most:,} more"] if value[self._most :] else []
            self._is_clipped |= bool(more)
            return [*map(self._compact, value[: self._most]), *more]
        if isinstance(value, str):
            text = masked(value[: 4 * self._longest])
            self._is_clipped |= max(len(text), len(value) // 4) > self._longest
            return shortened(text, self._longest)
        return f"{value:%Y-%m-%dT%H:%MZ}" if isinstance(value, datetime) else value

    def shorten(self, excess: int) -> bool:
        """Whether there was anything left to take."""
        sizes = {
            key: len(encoded(items))
            for key, items in self._body.items()
            if key in self._totals and len(items) > 1
        }
        if not sizes:
            return False
        items = self._body[key := max(sizes, key=sizes.__getitem__)]
        count = min(max(len(items) * excess // sizes[key], 1), len(items) // 2)
        del items[-count:]
        return True

    def answer(self) -> Json:
        draft, main = self._draft, self._draft.main
        end = draft.offset + len(self._body[main])
        left = {key: total - len(self._body.get(key, ())) for key, total in self._totals.items()}
        left[main] = max(self._totals[main] - end, 0)
        cut = {key: count for key, count in left.items() if count}
        answer = self._body | {"total": self._totals[main]}
        answer["truncated"] = bool(cut or self._is_clipped or draft.body.get("truncated"))
        answer |= {"left_out": cut} if cut else {}
        notes = []
        if main in cut:
            answer["next_offset"] = end
            notes.append(f"Call again with offset={end} to go on in `{main}`.")
        notes += [draft.narrow] if answer["truncated"] and draft.narrow else []
        notes += ["Texts and inner lists with … are cut."] if self._is_clipped else []
        return answer | ({"note": " ".join(notes)} if notes else {})


def _says_something(value: object) -> bool:
    return not (value is None or value is False or value in ("", [], {}))
