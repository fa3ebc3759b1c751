"""One dataset's statements in a file that may define several."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from lineal.sql.ordering import words_in
from lineal.sql.script.spans import Span, spans_of

_SETTING_VERBS = ("USE", "SET")


class Script:
    """`means` says whether a name, as a statement writes it, is the dataset's."""

    def __init__(self, text: str, dialect: str, means: Callable[[str], bool]) -> None:
        self.text = text
        self.dialect = dialect
        self.means = means
        spans = spans_of(text, dialect)
        self.is_cut = spans is not None
        self.spans = spans or ()
        self._fleeting = {t.name for span in self.spans for t in span.targets if t.fleeting}
        self.own = self._own()

    def of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    @property
    def statements(self) -> list[str]:
        return [self.of(span) for span in self.own]

    @property
    def rest(self) -> list[str]:
        own = set(self.own)
        return [self.of(span) for span in self.spans if span not in own]

    def others(self, only_own: bool = False) -> list[str]:
        """The other datasets that the file, or only this dataset's statements, write."""
        names = {t.name for span in (self.own if only_own else self.spans) for t in span.targets}
        return sorted(name for name in names - self._fleeting if not self.means(name))

    def _own(self) -> list[Span]:
        """Those that write it, and those that fill the temporary tables and variables they use."""
        own = [span for span in self.spans if any(self.means(t.name) for t in span.targets)]
        waiting = set(self._fleeting)
        for span in own:
            words = words_in(self.of(span)) if waiting else set()
            used = {name for name in waiting if words_in(name) <= words}
            waiting -= used
            own += [s for s in self.spans if used and used & {t.name for t in s.targets}]
        return sorted(set(own))

    @property
    def _settings(self) -> list[str]:
        return [self.of(span) for span in self.spans if span.verb in _SETTING_VERBS]

    def with_statements_of(self, old: "Script") -> str | None:
        """This text with the dataset's old statements, or None where that is not safe."""
        if not (self.is_cut and old.is_cut and (self.own or old.own)):
            return None
        if old.own and len(self.own) != len(old.own) and self._settings != old._settings:
            return None
        text = self.text
        for start, end, piece in sorted(self._edits(old), key=lambda edit: edit[:2], reverse=True):
            text = text[:start] + piece + text[end:]
        result = Script(text, self.dialect, self.means)
        return text if (result.statements, result.rest) == (old.statements, self.rest) else None

    def _edits(self, old: "Script") -> Iterator[tuple[int, int, str]]:
        if len(self.own) == len(old.own):
            for now, then in zip(self.own, old.own, strict=True):
                yield now.start, now.end, old.of(then)
            return
        ours, theirs = ([(s.verb, s.targets) for s in script.spans] for script in (self, old))
        for tag, i, j, k, m in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
            here, there = self.spans[i:j], old.spans[k:m]
            if tag == "equal":
                pairs = zip(here, there, strict=True)
                yield from ((a.start, a.end, old.of(b)) for a, b in pairs if a in self.own)
                continue
            yield from (self._removal(span) for span in here if span in self.own)
            if added := [old.of(span) for span in there if span in old.own]:
                yield self._insertion(j, added, old._is_in_batches)

    @property
    def _is_in_batches(self) -> bool:
        return len({span.batch for span in self.spans}) > 1

    def _removal(self, span: Span) -> tuple[int, int, str]:
        after = self.text[span.stop :]
        return span.start, span.stop + len(after) - len(after.lstrip()), ""

    def _insertion(self, index: int, added: list[str], in_batches: bool) -> tuple[int, int, str]:
        """Before the comments of the statement at `index`, and after those of the one before."""
        gap = "\nGO\n" if in_batches and self.dialect == "tsql" else "\n\n"
        piece = gap.join(f"{statement};" for statement in added)
        if not index:
            return 0, 0, piece + gap
        last = self.spans[index - 1]
        limit = self.spans[index].start if index < len(self.spans) else len(self.text)
        tail = self.text[last.stop : limit].partition("\n")[0]
        end = last.stop + (len(tail) if tail.lstrip().startswith("--") else 0)
        if last.stop == last.end and last not in self.own:
            return last.end, end, f";{self.text[last.end : end]}{gap}{piece}"
        return (end, end, gap + piece) if last not in self.own else (limit, limit, piece + gap)
