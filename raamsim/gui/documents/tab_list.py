"""A window's tabs, as the JSON that the next launch reopens them from."""

import json
from typing import Any, NamedTuple

_FORMAT = 1


class Tab(NamedTuple):
    """It reopens from its `copy`, or else from its file, or else as the built-in of that name."""

    name: str = ""
    title: str = ""
    is_lecture: bool = False
    built_in: str = ""
    path: str = ""
    fingerprint: str = ""  # Of the file, when the tab last read or wrote it.
    copy: str = ""
    set_aside: str = ""  # A second copy, with the training that Reset, Undo or the timeline set aside.
    is_modified: bool = False
    # What changes too often to be worth a new copy: a run's bookmark and transcript, or a lecture's chosen scene.
    place: dict[str, Any] = {}  # noqa: RUF012 (it is never changed)

    @property
    def has_unsaved_work(self) -> bool:
        return self.is_modified or bool(self.set_aside)

    @property
    def source(self) -> str:
        return self.path or self.built_in


class TabList(NamedTuple):
    tabs: tuple[Tab, ...] = ()
    front: int = -1  # The gallery, if it is no tab's number.

    @property
    def copies(self) -> set[str]:
        return {name for tab in self.tabs for name in (tab.copy, tab.set_aside) if name}

    def joined(self, earlier: "TabList") -> "TabList":
        """With another window's tabs after its own, but for those that would add nothing."""
        sources = {(tab.is_lecture, tab.source) for tab in self.tabs}

        def is_repeat(tab: Tab) -> bool:
            if tab.copy:
                return tab.copy in self.copies
            return (tab.is_lecture, tab.source) in sources and not tab.place.get("transcript")

        return self._replace(tabs=(*self.tabs, *(tab for tab in earlier.tabs if not is_repeat(tab))))


def list_bytes(listed: TabList) -> bytes:
    tabs = [tab._asdict() for tab in listed.tabs]
    return json.dumps({"format": _FORMAT, "front": listed.front, "tabs": tabs}).encode()


def read_list(content: bytes) -> TabList | None:
    """None if it is damaged, or of a later format."""
    try:
        fields = json.loads(content)
        listed = TabList(tuple(Tab(**tab) for tab in fields["tabs"]), fields["front"])
        is_known = fields["format"] == _FORMAT
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    if not (is_known and isinstance(listed.front, int) and all(map(_is_whole, listed.tabs))):
        return None
    return listed if 0 <= listed.front < len(listed.tabs) else listed._replace(front=-1)


def _is_whole(tab: Tab) -> bool:
    is_typed = all(isinstance(value, type(default)) for value, default in zip(tab, Tab(), strict=True))
    return is_typed and bool(tab.copy or tab.source) and "\0" not in tab.path
