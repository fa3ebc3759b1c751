"""What a space holds, as an update asks for it."""

from collections.abc import Collection

from lineal.model.facts import Needs
from lineal.model.names import OriginId
from lineal.schemas.subjects import terms_of
from lineal.sources.registry import readers
from lineal.sources.unreadable import UNREADABLE
from lineal.store.resolutions import Resolutions
from lineal.store.tables import chunks


class StoredArchive:
    def __init__(self, stored: Resolutions) -> None:
        self._stored = stored
        self.offers = stored.offers
        self.claims = stored.claims
        self.names_under = stored.names_under
        self.origins_under = stored.origins_under
        self.count_under = stored.count_under
        if not stored.are_filed():
            self._file_all()

    def needs(self, origins: Collection[OriginId]) -> dict[OriginId, Needs]:
        """The facts of a plugin that is not installed here stay as they are."""
        known = {*readers(), UNREADABLE}
        stamps, needs = self._stored.stamps(origins), self._stored.needs(origins)
        return {o: needs[o] if stamp.reader in known else {} for o, stamp in stamps.items()}

    def _file_all(self) -> None:
        for origins in chunks(self._stored.origins()):
            offers, needs = self._stored.offers(origins), self._stored.needs(origins)
            self._stored.file((o, terms_of(offers[o], needs[o])) for o in origins)
