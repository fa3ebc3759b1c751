"""Keeps what was measured."""

from dataclasses import dataclass
from typing import Any

from lineal.graph.editor import Editor, checked
from lineal.model.profiles import Profile
from lineal.store.profiles import Profiles


@dataclass(slots=True)
class ProfilesKept:
    saved: int


def record_profiles(editor: Editor, profiles: list[dict[str, Any]]) -> ProfilesKept:
    """Stores figures that were measured elsewhere. One of the same dataset and time is replaced."""
    Profiles(editor.writer.snapshot()).save([checked(each, Profile) for each in profiles])
    return ProfilesKept(len(profiles))
