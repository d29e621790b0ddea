"""Edits of a lexicon. Each takes a scenario, and returns the changed one."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from raamsim.data import codes
from raamsim.data.hold_out import Condition
from raamsim.data.language import Language
from raamsim.data.lexicon import BitField, Codes, Lexicon, code_values, written_code
from raamsim.data.spec import explain
from raamsim.data.text import excerpt, tidy
from raamsim.data.trees import Structure, leaves
from raamsim.errors import UserError
from raamsim.scenario.corpus_edits import Cells, table_of, without_rows
from raamsim.scenario.schema import Scenario

# The columns of a lexicon's table.
_WORD_COLUMN, CLASS_COLUMN, FIRST_BIT = 0, 1, 2


def with_lexicon(scenario: Scenario, name: str, **changes: object) -> Scenario:
    """Change fields of a lexicon, and add hidden units if its codes now need more."""
    lexicon = scenario.lexicons[name].changed(**changes)
    return scenario.changed(lexicons=scenario.lexicons | {name: lexicon}).with_enough_hidden_units()


def with_codes(scenario: Scenario, name: str, rows: dict[str, Codes]) -> Scenario:
    """Set the codes of some words, adding any that are new."""
    if not rows:
        return scenario
    lexicon = scenario.lexicons[name]
    written = {word: written_code(values, lexicon.fields) for word, values in rows.items()}
    return with_lexicon(scenario, name, codes=lexicon.codes | written)


def with_words(scenario: Scenario, name: str, words: Sequence[str]) -> Scenario:
    """Add words, each with a code unlike the others'. The codes get wider only if there is no such code left."""
    matrix = scenario.lexicons[name].matrix()
    added: dict[str, Codes] = {}
    for number, word in enumerate(map(tidy, words)):
        if word in scenario.lexicons[name].codes or word in added:
            raise UserError(f'There is already a word "{word}".')
        code = codes.unused_code(matrix)
        if code is None:
            wider = with_bit(with_codes(scenario, name, added), name, matrix.shape[1] - 1)
            return with_words(wider, name, words[number:])
        added[word] = code
        matrix = np.vstack([matrix, code])
    return with_codes(scenario, name, added)


def with_word_renamed(scenario: Scenario, name: str, old: str, new: str) -> Scenario:
    """Rename a word in its lexicon, the corpus, the aliases, the examples and the hold-out rules."""
    lexicon, new = scenario.lexicons[name], tidy(new)
    if new != old and new in lexicon.codes:
        raise UserError(f'There is already a word "{new}".')

    def rename(word: str) -> str:
        return new if word == old else word

    recoded = with_lexicon(
        scenario,
        name,
        codes={rename(word): code for word, code in lexicon.codes.items()},
        classes={rename(word): title for word, title in lexicon.classes.items()},
        aliases={alias: " ".join(map(rename, meaning.split())) for alias, meaning in lexicon.aliases.items()},
    )
    corpus, users = table_of(scenario), _columns_in(scenario, name)
    for at, language, structures in users:
        corpus = corpus.with_cells(at, language.renamed_cells(structures, {old: new}))
    pattern = re.compile(rf"(?<!\w){re.escape(old)}(?!\w)", re.IGNORECASE)
    examples = [pattern.sub(lambda _: new, text) for text in scenario.examples]
    if any(language.notation.letters for _, language, _ in users):
        examples = corpus.cells(corpus.columns[0])[: len(examples)]
    columns = [corpus.columns[at] for at, *_ in users]

    def follow(condition: Condition) -> Condition:
        is_about_it = condition.word == old and (condition.column or scenario.network.columns[0]) in columns
        return condition.replace(word=new) if is_about_it else condition

    held_out = scenario.held_out.replace(rules=[rule.changing(follow) for rule in scenario.held_out.rules])
    return recoded.changed(corpus=corpus, examples=examples, held_out=held_out)


def with_table_cells(scenario: Scenario, name: str, cells: Cells) -> Scenario:
    """Write text into the table whose columns are the word, its class, and then each bit.

    A row past the last adds a word. A block that starts with known words is for those words,
    so that a table sorted in a spreadsheet can be pasted back.
    """
    words = list(scenario.lexicons[name].codes)
    named = {row: tidy(text) for (row, at), text in cells.items() if at == _WORD_COLUMN}
    if any(row >= len(words) and row not in named for row, _ in cells):
        raise UserError("That has more rows than there are words. To add words, start in the first column.")
    is_block = len(cells) > len(named)
    word_of = dict(enumerate(words)) | named
    if not is_block:
        for row, word in named.items():
            if row < len(words):
                scenario = with_word_renamed(scenario, name, words[row], word)
            else:
                scenario = with_words(scenario, name, [word])
    lexicon = scenario.lexicons[name]
    blank = np.zeros(lexicon.width, np.float32)
    scenario = with_codes(scenario, name, {word: blank for word in named.values() if word not in lexicon.codes})
    lexicon = scenario.lexicons[name]
    classes, width = dict(lexicon.classes), lexicon.width
    rows: dict[str, Codes] = {}
    for (row, at), text in cells.items():
        word, bit = word_of[row], at - FIRST_BIT
        if bit >= width:
            raise UserError(f"That is wider than the {width} bits of these codes. Add bits first.")
        if at == CLASS_COLUMN:
            classes[word] = tidy(text)
        elif at != _WORD_COLUMN:
            if word not in rows:
                rows[word] = code_values(lexicon.codes[word])
            rows[word][bit] = _unit_value(text)
    classes = {word: title for word, title in classes.items() if title}
    if classes != lexicon.classes:
        scenario = with_lexicon(scenario, name, classes=classes)
    return with_codes(scenario, name, rows)


def _unit_value(text: str) -> float:
    with suppress(ValueError):
        value = float(text.replace(",", ".").strip() or 0)
        if 0 <= value <= 1:
            return abs(value)  # Never -0.
    raise UserError(f"A unit's value should be a number from 0 to 1, not {excerpt(text)}.")


def rows_using(scenario: Scenario, name: str, words: Collection[str]) -> set[int]:
    """Return the rows of the corpus that use any of these words of a lexicon."""
    wanted, columns = set(words), _columns_in(scenario, name)
    return {row for *_, items in columns for row, item in enumerate(items) if not wanted.isdisjoint(leaves(item))}


def without_words(scenario: Scenario, name: str, words: Collection[str]) -> Scenario:
    """Delete words, and the rows that use them."""
    return without_codes(without_rows(scenario, rows_using(scenario, name, words)), name, words)


def without_codes(scenario: Scenario, name: str, words: Collection[str]) -> Scenario:
    """Remove words that no row uses from a lexicon."""
    lexicon = scenario.lexicons[name]
    return with_lexicon(
        scenario,
        name,
        codes={word: code for word, code in lexicon.codes.items() if word not in words},
        classes={word: title for word, title in lexicon.classes.items() if word not in words},
        aliases={alias: text for alias, text in lexicon.aliases.items() if set(words).isdisjoint(text.split())},
    )


def field_of(lexicon: Lexicon, bit: int) -> int:
    """Return the number of the field that holds a bit."""
    return int(np.searchsorted(np.cumsum([field.width for field in lexicon.fields]), bit, "right"))


def with_bit(scenario: Scenario, name: str, after: int) -> Scenario:
    """Add a bit that is 0 in every code. It joins the field of the bit `after`."""
    lexicon = scenario.lexicons[name]
    fields, at = list(lexicon.fields), field_of(lexicon, after)
    fields[at] = fields[at].changed(width=fields[at].width + 1)
    return with_matrix(scenario, name, np.insert(lexicon.matrix(), after + 1, 0, axis=1), fields)


def without_bits(scenario: Scenario, name: str, bits: Collection[int]) -> Scenario:
    """Delete bits from every code, and any field that loses all its bits."""
    lexicon = scenario.lexicons[name]
    lost = np.bincount([field_of(lexicon, bit) for bit in bits], minlength=len(lexicon.fields)).tolist()
    losses = zip(lexicon.fields, lost, strict=True)
    fields = [field.replace(width=field.width - count) for field, count in losses if field.width > count]
    if not fields:
        raise UserError("A code needs one bit at least.")
    return with_matrix(scenario, name, np.delete(lexicon.matrix(), list(bits), axis=1), fields)


def with_generated_codes(scenario: Scenario, name: str, method: str) -> Scenario:
    """Replace every code by a method of `codes.GENERATORS`, or else by class.

    A word that has no class joins the class of the words that can stand in its place.
    """
    lexicon = scenario.lexicons[name]
    if method in codes.GENERATORS:
        recoded = codes.GENERATORS[method](list(lexicon.codes))
        return with_lexicon(scenario, name, fields=recoded.fields, codes=recoded.codes)
    given = {word: title for word, title in lexicon.classes.items() if title}
    sentences = (leaves(item) for *_, items in _columns_in(scenario, name) for item in items)
    by_use = codes.classes_from_use(sentences, given)
    recoded = codes.by_class({word: by_use.get(word, "unused") for word in lexicon.codes})
    return with_lexicon(scenario, name, fields=recoded.fields, codes=recoded.codes, classes=recoded.classes)


def with_imported_codes(scenario: Scenario, name: str, table: Lexicon) -> tuple[Scenario, list[str]]:
    """Take the codes and the words of a table. Also return the words that it lacks, which get new codes."""
    lexicon = scenario.lexicons[name]
    spelling = {word.casefold(): word for word in lexicon.codes}

    def respell(word: str) -> str:
        return word if word in lexicon.codes else spelling.get(word.casefold(), word)

    written = {respell(word): code for word, code in table.codes.items()}
    classes = lexicon.classes | {respell(word): title for word, title in table.classes.items()}
    missing = [word for word in lexicon.codes if word not in written]
    replaced = with_lexicon(scenario, name, fields=table.fields, codes=written, classes=classes, aliases={})
    return with_lexicon(with_words(replaced, name, missing), name, aliases=lexicon.aliases), missing


def with_matrix(scenario: Scenario, name: str, matrix: Codes, fields: Sequence[BitField] = ()) -> Scenario:
    """Replace every code with a row of the matrix."""
    with explain():
        recoded = Lexicon.of(scenario.lexicons[name].codes, matrix, fields)
    return with_lexicon(scenario, name, fields=recoded.fields, codes=recoded.codes)


def _columns_in(scenario: Scenario, name: str) -> list[tuple[int, Language, list[Structure]]]:
    """Return the place, the language and the items of each column that is written in a lexicon."""
    corpus = scenario.table()
    return [
        (corpus.columns.index(column), language, corpus.parsed(column, language.parse))
        for column, language in scenario.network.languages(corpus, scenario.lexicons).items()
        if scenario.network.lexicon_names.get(column) == name
    ]
