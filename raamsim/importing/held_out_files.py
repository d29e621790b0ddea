"""A separate file of test items, read so that it fits the training items."""

from collections.abc import Sequence
from pathlib import Path

from raamsim.data.corpus import NODE_ANSWERS, Corpus
from raamsim.data.files import naming
from raamsim.data.language import Notation
from raamsim.data.text import counted, plain_words
from raamsim.data.trees import bracketed_or_word, map_words, parse_tree_or_word
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported, distinct_words, import_file, words_of_items
from raamsim.importing.options import Options
from raamsim.limits import MAX_ITEMS

_ROWS_STUDIED = 2_000


def with_test_items(data: Imported, files: Sequence[Path], options: Options) -> Imported:
    """`files` is one file, or the two halves of a parallel corpus. Their items come last, and are held out."""
    if len(files) > 2:
        raise UserError("Give one test file, or two if they are the halves of a parallel corpus.")
    is_binarised = data.notation.nodes == "binarised"
    has_labels = bool(data.notation.labels) if options.has_labels is None else options.has_labels
    options = options._replace(limit=None, is_one_way=data.is_one_way, has_labels=has_labels)
    options = options._replace(is_exact=data.notation.punctuation == "exact")
    with naming(files[0]):
        test = import_file(files[0], options, *files[1:])
        if is_binarised != (test.notation.nodes == "binarised"):
            raise UserError("its trees branch so differently from the training trees that one network can't read both.")
        rows = fitted_rows(_respelled(test, data), data.corpus, data.notation)
        if len(data.corpus.rows) + len(rows) > MAX_ITEMS:
            raise UserError(f"with its {len(rows):,} items the corpus would pass {MAX_ITEMS:,}. Set a lower limit.")
    notation = data.notation.replace(labels=sorted({*data.notation.labels, *test.notation.labels}))
    if test.valence != data.valence or test.notation.nodes == "ragged":
        notation = notation.replace(nodes="ragged")
    whole = data._replace(
        corpus=data.corpus.replace(rows=data.corpus.rows + rows),
        valence=max(data.valence, test.valence),
        notation=notation,
        test_count=len(rows),
    )
    notices = [f"{files[0].name}: {notice}" for notice in test.notices if not notice.startswith("Mapped one way")]
    return whole._replace(notices=[*data.notices, *notices, f"Held out the {counted(len(rows), 'test item')}."])


def fitted_rows(test: Corpus, corpus: Corpus, notation: Notation) -> list[list[str]]:
    """The test rows, under the corpus's headings. Columns go by name if they have the same names, or else by place."""
    ours, theirs = test.item_columns, corpus.item_columns
    if len(ours) != len(theirs):
        raise UserError(f"it has {counted(len(ours), 'column')} of items, but the training items have {len(theirs)}.")
    columns = theirs if set(ours) == set(theirs) else ours
    if columns == ours and _looks_swapped(test, corpus, notation):
        raise UserError(f"its columns seem to be the other way round. They should be {', then '.join(theirs)}.")
    by_place = len(test.tags) == len(corpus.tags) and set(test.tags).isdisjoint(corpus.tags)
    tags = test.tags if by_place else corpus.tags
    blank = [""] * len(test.rows)
    headings = [*columns, *corpus.columns[len(columns) :], *tags]
    present = [*columns, NODE_ANSWERS] if NODE_ANSWERS in test.columns else columns
    cells = [test.cells(heading) if heading in present + test.tags else blank for heading in headings]
    return [list(row) for row in zip(*cells, strict=True)]


def _looks_swapped(test: Corpus, corpus: Corpus, notation: Notation) -> bool:
    """Whether the test items share far more words with the corpus when their columns are reversed."""
    words = notation.words if notation.letters else plain_words
    ours, theirs = (
        [set(words(" ".join(table.cells(column)[:_ROWS_STUDIED]))) for column in table.item_columns]
        for table in (test, corpus)
    )
    straight = sum(map(len, map(set.intersection, ours, theirs)))
    crossed = sum(map(len, map(set.intersection, reversed(ours), theirs)))
    return crossed > 2 * straight + 1


def _respelled(test: Imported, data: Imported) -> Corpus:
    """Capitals and brackets are judged for each file, and so may have come out differently."""
    known = {word for column in data.corpus.columns for word in distinct_words(words_of_items(data, column))}
    by_lower_case = {word.casefold(): word for word in sorted(known) if len(word) > 1}

    def spelling(word: str) -> str:
        is_settled = word in known or data.notation.punctuation == "exact" or data.notation.letters
        return word if is_settled else by_lower_case.get(word.casefold(), word)

    def respelled(column: str, text: str) -> str:
        if not test.holds_trees(column):
            return " ".join(map(spelling, text.split()))
        tree = map_words(parse_tree_or_word(text, test.notation.brackets), spelling)
        return bracketed_or_word(tree, "()" if column == NODE_ANSWERS else data.notation.brackets)

    columns = test.corpus.columns
    rows = [[*map(respelled, columns, row), *row[len(columns) :]] for row in test.corpus.rows]
    return test.corpus.replace(rows=rows)
