"""Bringing an edited PDF into a lecture, so that its live scenes and notes stay beside the pages that they followed."""

from collections import defaultdict
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from raamsim.errors import UserError
from raamsim.lectures.lecture import MOST_NOTES, Lecture, Scene, is_pdf, open_lecture, page_scene, write_lecture
from raamsim.lectures.pdf import PageMarks, Pdf, read_pdf
from raamsim.scenario import catalogue

# How alike two pages must be to be the same page: anywhere in the PDF, and next to a page that has been recognised.
_ALIKE, _ALIKE_IF_NEXT = 0.4, 0.15
_CONTENT_WEIGHT = 3  # Words and photographs count so many times as much as shapes.
_COMMON = 0.8  # What is on a larger share of the pages than this belongs to the slides' theme.
_NUDGE = 0.005  # Enough to break a tie.


def with_pdf(lecture: Lecture, pdf: Pdf) -> tuple[Lecture, str]:
    """Return the lecture with this PDF in place of the one that it had, and a sentence about what has changed."""
    old = lecture.pdf
    new_page = match_pages(old.marks, pdf.marks) if old else {}
    # A group is a page's scene and the other scenes that follow it. The first has what comes before any page.
    groups: list[list[Scene]] = [[]]
    gone: list[tuple[Scene, int]] = []  # Each page that has gone, and the group that it came after.
    for scene in lecture.scenes:
        if scene.page in new_page:
            groups.append([page_scene(pdf, new_page[scene.page], scene.notes)])
        elif scene.page:
            gone.append((scene, len(groups) - 1))
        else:
            groups[-1].append(scene)
    arranged = _arranged(groups[1:], new_page, pdf)
    for scene, at in gone:
        _keep_notes(scene, groups[at] if at or not arranged else arranged[0])
    scenes = [scene for group in (groups[0], *arranged) for scene in group]
    added, removed = pdf.page_count - len(new_page), (old.page_count if old else 0) - len(new_page)
    report = f"Pages: {len(new_page)} kept, {added} added, {removed} removed."
    if any(scene.notes for scene, _ in gone):
        report += " The notes of each removed page were added to those of a page beside it."
    return Lecture(tuple(scenes), lecture.runs, pdf), report


def bring_into_file(source: str, path: Path) -> str:
    """Bring a PDF into a lecture's file, which may be new. Return a sentence about what has changed."""
    if not is_pdf(source):
        raise UserError(f"{path}: a .lecture file is made from a PDF, and {source} is not one.")
    catalogue.refuse_built_in(path)
    lecture, report = with_pdf(open_lecture(path) if path.exists() else Lecture(), read_pdf(Path(source)))
    write_lecture(lecture, path)
    return report


def match_pages(old: list[PageMarks], new: list[PageMarks]) -> dict[int, int]:
    """Return the new number of each old page that is still there. The pages that are most alike are paired first."""
    likeness = _likeness(old, new)
    # Pages that have an exact twin wait, so that their neighbours can tell them apart.
    twins = sum((likeness == likeness.max(axis, keepdims=True)).sum(axis, keepdims=True) for axis in (0, 1))
    rank = likeness - 4 * _NUDGE * (twins > 2)
    # This has a row for each old page and a column for each new one, and more for the two ends of the PDF.
    paired = np.zeros((len(old) + 2, len(new) + 2), dtype=int)
    paired[0, 0] = paired[-1, -1] = 1
    while True:
        # The next page counts for more, because a page that is repeated, such as an outline, introduces it.
        neighbours = paired[:-2, :-2] + 2 * paired[2:, 2:]
        is_free = np.outer(~paired.any(1), ~paired.any(0))[1:-1, 1:-1]
        is_possible = is_free & (likeness >= np.where(neighbours, _ALIKE_IF_NEXT, _ALIKE))
        if not is_possible.any():
            break
        best = np.argmax(np.where(is_possible, rank + _NUDGE * neighbours, -1))
        paired[1 + best // len(new), 1 + best % len(new)] = 1
    pairs = {int(row): int(column) for row, column in np.argwhere(paired)}
    # Where as many pages have come as have gone between two known pages, they were rewritten.
    for (before, first), (after, last) in pairwise(list(pairs.items())):
        if after - before == last - first and not paired[:, first + 1 : last].any():
            pairs.update(zip(range(before, after), range(first, last), strict=True))
    return {page: pairs[page] for page in range(1, len(old) + 1) if page in pairs}


def _likeness(old: list[PageMarks], new: list[PageMarks]) -> NDArray[np.float64]:
    """Return how alike each old page is to each new one, from 0 to 1."""
    content, has_content = _overlap([page.content for page in old], [page.content for page in new])
    shapes, has_shapes = _overlap([page.shapes for page in old], [page.shapes for page in new])
    weights = _CONTENT_WEIGHT * has_content + has_shapes
    # Two pages with nothing on them are alike.
    return np.where(weights, (_CONTENT_WEIGHT * content + shapes) / np.maximum(weights, 1), 1).round(6)


def _overlap(old: list[set[object]], new: list[set[object]]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the share of their marks that each two pages have in common, and whether they have any marks."""
    pages_with = defaultdict(list)
    for page, marks in enumerate(old + new):
        for mark in marks:
            pages_with[mark].append(page)
    count = len(old) + len(new)
    shared = np.zeros((count, count))
    for pages in pages_with.values():
        if len(pages) <= _COMMON * count:
            shared[np.ix_(pages, pages)] += 1
    own, both = shared.diagonal(), shared[: len(old), len(old) :]
    either = np.add.outer(own[: len(old)], own[len(old) :]) - both
    return both / np.maximum(either, 1), either > 0


def _arranged(groups: list[list[Scene]], new_page: dict[int, int], pdf: Pdf) -> list[list[Scene]]:
    """Put each page that is new, or was moved in the PDF, after the page before it. The others stay where they are."""
    was = list(new_page.values())
    runs = SequenceMatcher(None, was, sorted(was), autojunk=False).get_matching_blocks()
    unmoved = {page for run in runs for page in was[run.a : run.a + run.size]}
    arranged = [group for group in groups if group[0].page in unmoved]
    at = 0
    for page in range(1, pdf.page_count + 1):
        if page not in was:
            arranged.insert(at, [page_scene(pdf, page)])
        elif page not in unmoved:
            arranged[at:at] = [group for group in groups if group[0].page == page]
        # A page whose scene the lecturer has deleted has no group, and stays out.
        at = next((place + 1 for place, group in enumerate(arranged) if group[0].page == page), at)
    return arranged


def _keep_notes(gone: Scene, group: list[Scene]) -> None:
    """Add the notes of a page that has gone to a group's page or, if they don't fit there, to a scene of their own."""
    if not gone.notes:
        return
    notes = f"{group[0].notes if group else ''}\n\nFrom the removed page “{gone.title}”:\n{gone.notes}".lstrip()
    if group and len(notes) <= MOST_NOTES:
        group[0] = group[0].replace(notes=notes)
    else:
        group.append(gone.replace(page=0))
