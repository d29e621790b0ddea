"""Edits of a corpus and its split. Each takes a scenario, and returns the changed one."""

from collections.abc import Callable, Collection, Mapping
from itertools import zip_longest

import numpy as np

from raamsim.data.corpus import Corpus, Mask
from raamsim.data.hold_out import Condition, HeldOut
from raamsim.data.text import as_one_word, tidy
from raamsim.errors import UserError
from raamsim.scenario.schema import Scenario

# The text of each cell, by its row and its column.
Cells = Mapping[tuple[int, int], str]


def table_of(scenario: Scenario) -> Corpus:
    """Return the scenario's written corpus. A generated one is refused, because it can't be edited."""
    if not isinstance(scenario.corpus, Corpus):
        raise UserError("These items are generated. Edit what they are generated from, or write them out first.")
    return scenario.corpus


def written_out(scenario: Scenario) -> Scenario:
    """Turn a generated corpus into a table that can be edited."""
    return scenario.changed(corpus=scenario.table())


def with_cells(scenario: Scenario, cells: Cells) -> Scenario:
    """Write text into cells. Rows past the last are added, and a row whose item is erased is deleted."""
    corpus = table_of(scenario)
    width, last_row = len(corpus.headings), max(row for row, _ in cells)
    # A column with no lexicon has the words that it holds, so "Robin?" must not become a new one.
    network = scenario.network
    uncoded = set(network.columns) - network.lexicon_names.keys()
    languages = network.languages(corpus, scenario.lexicons) if uncoded else {}
    by_place: dict[int, dict[int, str]] = {}
    for (row, at), text in cells.items():
        if at >= width:
            raise UserError(f"That is {at + 1} columns wide, but the table has only {width}.")
        heading, written = corpus.headings[at], tidy(text)
        if heading in uncoded and heading in network.one_word_columns:
            written, known = as_one_word(languages[heading].spelled(written)), languages[heading].vocabulary
            written = known.require(written)[0] if known.knows(written) else written
        elif heading in uncoded:
            written = languages[heading].respelled(written)
        by_place.setdefault(at, {})[row] = written
    if added := [[""] * width for _ in range(len(corpus.rows), last_row + 1)]:
        scenario = with_split_fixed(scenario)
        corpus = corpus.changed(rows=corpus.rows + added)
    for at, text_by_row in by_place.items():
        corpus = corpus.with_cells(at, text_by_row)
    edited = _with_split_following(scenario, scenario.changed(corpus=corpus))
    columns = len(corpus.item_columns)
    emptied = {row for row, at in cells if at < columns and not any(corpus.rows[row][:columns])}
    return without_rows(edited, emptied).with_enough_hidden_units()


def new_words(scenario: Scenario, cells: Cells) -> dict[str, list[str]]:
    """Return, for each lexicon, the words of these cells that it has no code for."""
    corpus, lexicon_names = table_of(scenario), scenario.network.lexicon_names
    heading_at = dict(enumerate(corpus.headings))
    languages = scenario.network.languages(corpus, scenario.lexicons) if lexicon_names else {}
    unknown: dict[str, dict[str, str]] = {}
    for (_, at), text in cells.items():
        column = heading_at.get(at, "")
        if column not in lexicon_names or not tidy(text):
            continue
        for word in languages[column].spelled(tidy(text)):
            if word not in languages[column].vocabulary.number:
                spellings = unknown.setdefault(lexicon_names[column], {})
                spellings.setdefault(word.casefold(), word)
    return {name: list(words.values()) for name, words in unknown.items()}


def without_rows(scenario: Scenario, gone: Collection[int]) -> Scenario:
    """Delete rows. Each other row stays on its side of the split."""
    if not gone:
        return scenario
    corpus = table_of(scenario)
    if len(gone) == len(corpus.rows):
        raise UserError("That would leave no items.")
    scenario = with_split_fixed(scenario)
    kept = [row for row in range(len(corpus.rows)) if row not in gone]
    place = {row: at for at, row in enumerate(kept)}
    held_out = scenario.held_out.replace(rows=[place[row] for row in scenario.held_out.rows if row in place])
    return scenario.changed(corpus=corpus.changed(rows=[corpus.rows[row] for row in kept]), held_out=held_out)


def with_tag(scenario: Scenario, name: str) -> Scenario:
    """Add a tag, which is blank in every row."""
    corpus = table_of(scenario)
    return scenario.changed(corpus=corpus.changed(tags=[*corpus.tags, name], rows=[[*row, ""] for row in corpus.rows]))


def without_tag(scenario: Scenario, name: str) -> Scenario:
    """Delete a tag. If a rule used it, the items that are held out are listed by row instead."""
    corpus = table_of(scenario)
    if name in _tags_in_rules(scenario):
        scenario = _holding_out(scenario, scenario.held_out_mask(), keeps_rules=False)
    at = corpus.headings.index(name)
    rows = [[*row[:at], *row[at + 1 :]] for row in corpus.rows]
    return scenario.changed(corpus=corpus.changed(tags=[tag for tag in corpus.tags if tag != name], rows=rows))


def with_held_out(scenario: Scenario, mask: Mask) -> Scenario:
    """Hold out exactly the rows of the mask. The rules stay, unless an item that they pick is to be trained on."""
    by_rule = scenario.picked_by_rules()
    if (by_rule & ~mask).any():
        return _holding_out(scenario, mask, keeps_rules=False)
    return _holding_out(scenario, mask & ~by_rule, keeps_rules=True)


def rules_respelled(held_out: HeldOut, respelled: Callable[[str], str]) -> HeldOut:
    """Give the words and the tag values in the hold-out rules their new names."""

    def follow(condition: Condition) -> Condition:
        if condition.word:
            return condition.replace(word=respelled(condition.word))
        return condition.replace(value=respelled(condition.value)) if condition.value else condition

    return held_out.replace(rules=[rule.changing(follow) for rule in held_out.rules])


def with_split(scenario: Scenario, share: float = 0, held_out: HeldOut | None = None) -> Scenario:
    """Replace the whole split with a random share and a choice of rows. By default, nothing is held out."""
    return scenario.changed(held_out=held_out or HeldOut()).with_settings({"test_share": share})


def with_split_fixed(scenario: Scenario) -> Scenario:
    """List the rows that are held out at random, because another number of rows would give another draw."""
    settings = scenario.settings
    if not settings.test_share:
        return scenario
    drawn = scenario.held_out.by_row(len(scenario.table().rows), settings.test_share, settings.split_seed)
    return _holding_out(scenario, drawn, keeps_rules=True)


def _holding_out(scenario: Scenario, mask: Mask, keeps_rules: bool) -> Scenario:
    """Hold out the rows of the mask by their numbers, and none at random."""
    held_out = scenario.held_out if keeps_rules else HeldOut()
    return with_split(scenario, held_out=held_out.replace(rows=np.flatnonzero(mask).tolist()))


def _with_split_following(old: Scenario, new: Scenario) -> Scenario:
    """Keep each item on its side of the split when it is moved or copied to another row, as by sorting."""
    if not (old.held_out.rows or old.settings.test_share or _tags_in_rules(old)):
        return new  # A rule about the item itself follows it anyway.
    was_held = old.held_out_mask()
    if not was_held.any():
        return new
    before, after = table_of(old).items(), table_of(new).items()
    by_row = new.held_out_mask()
    by_item = by_row.copy()
    moved = [row for row, (was, item) in enumerate(zip_longest(before, after)) if item != was]
    arrivals = {after[row] for row in moved}
    is_held_out: dict[tuple[str, ...], bool] = {}
    for row, item in enumerate(before):
        if item in arrivals:
            is_held_out[item] = was_held[row] and is_held_out.get(item, True)
    for row in moved:
        by_item[row] = is_held_out.get(after[row], by_row[row])
    return new if np.array_equal(by_item, by_row) else with_held_out(new, by_item)


def _tags_in_rules(scenario: Scenario) -> set[str]:
    return {condition.tag for rule in scenario.held_out.as_rules() for condition in rule.conditions if condition.tag}
