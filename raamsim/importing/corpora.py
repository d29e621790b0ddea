"""Turning files or pasted text into a corpus, with any test items, and notices of what was set aside."""

import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from raamsim.data.corpus import NODE_ANSWERS, Corpus
from raamsim.data.files import ZIP_START, naming, read_bytes, read_text
from raamsim.data.grammar.reading import in_usual_notation, looks_like_grammar
from raamsim.data.grammar.source import USUAL_DEPTH, Grammar
from raamsim.data.language import Notation
from raamsim.data.lexicon import Lexicon
from raamsim.data.spec import explain
from raamsim.data.text import Capitals, as_one_word, counted, excerpt, legible, listed, plain_words, tidy
from raamsim.data.trees import bracketed_or_word, leaves, map_words, parse_tree_or_word
from raamsim.errors import UserError
from raamsim.importing.columns import LONGEST_NAME, ROWS_ABOVE_HEADER, cell, find_columns, is_heading
from raamsim.importing.options import Candidate, Options, Reading, TwoReadings, word_fault
from raamsim.importing.tables import LINES_LISTED, Row, read_table, text_rows
from raamsim.importing.tree_files import (
    gives_node_answers,
    is_tree_table,
    read_node_answers,
    read_tree_questions,
    read_tree_table,
    read_tree_text,
)
from raamsim.limits import MAX_ITEMS, MAX_SENTENCE_WORDS

_ROWS_STUDIED = 2_000
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(NULL|DIV/0|VALUE|REF|NUM|SPILL|CALC)!)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# Such as *TEST*, "# test set" or "Queries:". With no mark beside it, the word may be an item.
_TEST_HEADING = re.compile(
    r"(?i)(?=[-*#=\[<_]|.*:$)[\W_]*(test(ing)?|quer(y|ies)|dev|validation|held.?out|unseen)( (set|data|items))?[\W_]*"
)


def read_sentences(rows: Iterator[Row], options: Options) -> Reading:
    """Read a table of sentences. Only its top is studied, so that a long file is read or refused quickly."""
    top = list(islice(rows, _ROWS_STUDIED))
    widths = {len(row.cells) for row in top[ROWS_ABOVE_HEADER:]}
    if options.kind == "sentences" and len(widths) > 1 and not is_heading(top[0].cells, 2, is_first=False):
        # One column, whose commas were not quoted.
        rows = (Row(row.number, [" ".join(row.cells)]) for row in chain(top, rows))
        top = list(islice(rows, _ROWS_STUDIED))
    body, texts, tags, notices = find_columns(top, options)

    def cells(row: Row) -> list[str]:
        return [" ".join(cell(row, at) for at in places) for places in texts.values()]

    sample = [cells(row) for row in body]
    is_exact = options.is_exact
    if is_exact is None and not options.letters and (is_exact := _is_transcription(list(chain(*sample)))):
        notices.append("Read exactly as typed, as capitals or marks stand inside its words.")
    notation = Notation(punctuation="exact" if is_exact else "symbols", letters=bool(options.letters))
    if notation.letters:
        notices.append("Read as letters: each character is a word.")
    notations = [notation] * len(texts)
    if options.kind == "questions":
        notations[1] = notation.replace(letters=False)
    has_lower_case = any(text != text.upper() for row in sample for text in row)
    columns = zip(notations, zip(*sample, strict=True), strict=True)
    capitals = [Capitals(chain.from_iterable(map(own.words, column)), has_lower_case) for own, column in columns]

    def candidate(row: Row) -> Candidate:
        if len(row.cells) == 1 and _TEST_HEADING.fullmatch(row.cells[0]) and row.number > body[0].number:
            problem = f"line {row.number}, {excerpt(row.cells[0])}, seems to start the test items."
            raise UserError(f"{problem} Move them to a file of their own, and give that as the test file.")
        written, sentences = cells(row), []
        for text, own, rule in zip(written, notations, capitals, strict=True):
            sentences.append(own.words(text) if is_exact or own.letters else list(map(rule.spelling, own.words(text))))
        if options.kind == "questions" and sentences[1]:
            sentences[1] = [as_one_word(sentences[1])]
        labels = [tidy(cell(row, at)).lower() for at in tags.values()]
        if any(map(_SPREADSHEET_ERROR.fullmatch, written)):
            fault = "hold a spreadsheet's error, such as #N/A"
        elif max(map(len, sentences)) > MAX_SENTENCE_WORDS:
            fault = f"have a sentence of more than {MAX_SENTENCE_WORDS} {notation.unit}s"
        else:
            fault = word_fault(chain(*sentences)) if all(sentences) else "have an empty cell"
        return Candidate(row.number, list(map(notation.join, sentences)), labels, fault, tidy(written[0]))

    dated = [row.number for row in body if any(map(_DATE.fullmatch, cells(row)))]
    if 0 < 2 * len(dated) <= len(body):
        notices.append(
            f"Line {dated[0]} holds a date. If a spreadsheet made it from something like 1/2, "
            "format the cell as text and type it again."
        )
    return Reading(list(texts), list(tags), map(candidate, chain(body, rows)), notation, 0, notices)


def _is_transcription(cells: list[str]) -> bool:
    """Say whether capitals and marks are part of the spelling, as in the phonemes "sIp" and "pi:l"."""
    marked = sum(bool(re.search(r"[a-z][A-Z]|[A-Za-z]:[A-Za-z]", text)) for text in cells)
    return 4 * marked > len(cells) and not any(text.endswith((".", "?", "!")) for text in cells)


# A row that comes this often is no accident: how often it comes is part of the data.
_COPIES_ON_PURPOSE = 5
_FEWEST_LONE_WORDS, _SHARE_OF_LONE_WORDS = 5, 0.7
_REPEAT = "repeat an earlier kept sentence"
_NO_LETTERS = "only pairs, sentences and questions can be read as letters."
_IS_GRAMMAR = "this is a grammar, not {}. Import it by itself, with --kind grammar or File › Import."


class Imported(NamedTuple):
    """A corpus that has been read, and what is known about it.

    If it `is_one_way`, the first column is mapped to the others, and they are not mapped back. The last `test_count`
    rows come from a test file, and are held out. So is a random `test_share`. It `may_be_letters` if it was read as
    words that hardly repeat, and the user has not said which is meant.
    """

    corpus: Corpus
    valence: int
    notices: list[str]
    notation: Notation = Notation()
    is_one_way: bool = False
    test_count: int = 0
    grammar: Grammar | None = None
    test_share: float = 0
    may_be_letters: bool = False
    has_tree_questions: bool = False
    codes: Sequence[Lexicon] = ()  # Any that are given for its first columns.

    def holds_trees(self, column: str) -> bool:
        return self.valence > 0 or (self.has_tree_questions and column != self.corpus.columns[1])

    @property
    def training_count(self) -> int:
        return max(1, round((len(self.corpus.rows) - self.test_count) * (1 - self.test_share)))

    def word_classes(self, column: str) -> dict[str, str]:
        return self.grammar.product().classes[column] if self.grammar else {}

    def vocabulary(self, column: str) -> list[str]:
        return distinct_words(words_of_items(self, column))


def import_file(path: Path, options: Options, partner: Path | None = None) -> Imported:
    """Read a file as `options` say. `partner` is the other half of a parallel corpus."""
    if options.kind != "grammar" and is_grammar_file(path):
        raise UserError(_IS_GRAMMAR.format(options.kind))
    if partner:
        return _as_corpus(_read_halves(path, partner, options), options)
    if options.kind != "grammar" and (path.suffix.lower() == ".csv" or read_bytes(path).startswith(ZIP_START)):
        return _as_corpus(_read_rows(read_table(path), options), options)
    return import_text(read_text(path), options)


def is_grammar_file(path: Path) -> bool:
    with suppress(OSError, UserError):
        return path.suffix.lower() in (".cfg", ".pcfg", ".fcfg") or looks_like_grammar(read_text(path))
    return False


def import_grammar(grammar: Grammar, is_one_way: bool | None = None) -> Imported:
    """Generate a grammar's corpus. By default, pairs are mapped both ways if no two share a translation."""
    product = grammar.product()
    corpus, notices = product.corpus, list(product.notices)
    if grammar.makes == "questions":
        return Imported(corpus, 0, notices, product.notation, grammar=grammar, has_tree_questions=True)
    if is_one_way is None:
        is_one_way = len(set(corpus.cells(corpus.columns[-1]))) < len(corpus.rows)
        if is_one_way:
            notices.append("Mapped one way only, as some items share a translation.")
    return Imported(corpus, product.valence, notices, product.notation, is_one_way, grammar=grammar)


def import_text(text: str, options: Options) -> Imported:
    if options.kind == "grammar":
        if options.letters:
            raise UserError(_NO_LETTERS)
        rules, depth = in_usual_notation(legible(text)), options.depth or USUAL_DEPTH
        with explain():
            grammar = Grammar(grammar=rules, makes=options.makes, depth=depth, most=options.limit)
        return import_grammar(grammar, options.is_one_way)
    if looks_like_grammar(text):
        raise UserError(_IS_GRAMMAR.format(options.kind))
    if options.kind == "questions" and gives_node_answers(text):
        return _as_corpus(read_node_answers(text, options), options)
    if options.kind != "trees":
        rows = text_rows(text, "prose" if options.kind == "sentences" else "pairs")
        return _as_corpus(_read_rows(rows, options), options)
    table = []
    # A treebank's commas and quotation marks are words, and need not make a table.
    with suppress(UserError):
        table = list(text_rows(text)) if is_tree_table(text_rows(text)) else []
    return _as_corpus(read_tree_table(table, options) if table else read_tree_text(text, options), options)


def import_lists(
    items: list[list[str]], test: list[list[str]], columns: list[str], tags: dict[str, list[str]], options: Options
) -> Imported:
    """Read items that Python gives as lists. Each tag has a value for every item, and then for every test item.

    Both lists are read as one table, so that they are spelled alike, but repeats are looked for in each by itself.
    """
    rows = [Row(number, cells) for number, cells in enumerate(items + test, 1)]
    reading = _read_rows(rows, options)
    if len(reading.columns) != len(items[0]):
        raise UserError("one column repeats itself so much that it reads as a tag. Give it under `tags`.")
    reading = reading._replace(columns=columns or reading.columns, tags=list(tags))
    tagged = [row._replace(tags=[values[row.line - 1] for values in tags.values()]) for row in reading.candidates]
    data = _as_corpus(reading._replace(candidates=(row for row in tagged if row.line <= len(items))), options)
    if not test:
        return data
    notices: list[str] = []
    held_out = (row._replace(line=row.line - len(items)) for row in tagged if row.line > len(items))
    test_rows = _rows_to_keep(held_out, 1, options, notices)
    return data._replace(
        corpus=data.corpus.replace(rows=data.corpus.rows + test_rows),
        notices=[*data.notices, *(f"{notice[:-1]} in the test set." for notice in notices)],
        test_count=len(test_rows),
    )


def _read_rows(rows: Iterable[Row], options: Options) -> Reading:
    if options.kind == "trees":
        return read_tree_table(list(rows), options)
    return read_tree_questions(list(rows), options) if options.tree_questions else read_sentences(iter(rows), options)


def _read_halves(path: Path, partner: Path, options: Options) -> Reading:
    if options.kind not in ("pairs", "trees", "questions"):
        raise UserError("a partner file goes with pairs, trees or questions only.")
    reading = _read_rows(_paired_rows(path, partner), options)
    if len(reading.columns) != 2:
        raise UserError(f"it and {partner.name} should each have one {'tree' if reading.valence else 'item'} a line.")
    # Unnamed columns are named by how the files' names differ, as "en" and "es" for train.en and train.es.
    ours, theirs = (plain_words(re.sub("[_-]", " ", file.name.removesuffix(".txt"))) for file in (path, partner))
    first = " ".join(word for word in ours if word not in theirs)[:LONGEST_NAME]
    second = " ".join(word for word in theirs if word not in ours)[:LONGEST_NAME]
    if reading.columns == ["source", "target"] and first and second and first != second:
        return reading._replace(columns=[first, second])
    return reading


def _as_corpus(reading: Reading, options: Options) -> Imported:
    """Choose the rows to keep and the direction of the mapping, and make the corpus."""
    is_tree = reading.valence > 0 or options.tree_questions
    if options.letters and not reading.notation.letters:
        raise UserError(_NO_LETTERS)
    notices, columns = list(reading.notices), reading.columns
    top = list(islice(reading.candidates, MAX_ITEMS))
    usable = [candidate for candidate in top if not candidate.fault]
    # Whoever keeps only the top of a file is not asked about the rows that are lost.
    if options.is_exact is None and not options.keeps_repeats and len(usable) <= (options.limit or MAX_ITEMS):
        _require_no_merging(usable)
    items = Counter(tuple(candidate.texts) for candidate in usable)
    is_one_way = options.kind != "questions" and len(columns) > 1 and _is_one_way(items, options)
    if is_one_way:
        notices.append(f"Mapped one way only, from {columns[0]} to {' and '.join(columns[1:])}.")
    keeps_copies = not options.sets_aside and max(items.values(), default=0) >= _COPIES_ON_PURPOSE
    if keeps_copies:
        notices.append(f"One row comes {max(items.values()):,} times, so rows that are repeated whole are kept.")
    inputs = 1 if is_one_way else len(columns)
    rows = _rows_to_keep(chain(top, reading.candidates), inputs, options, notices, keeps_copies)
    if options.kind == "questions" and not is_tree and all(reading.notation.as_tree(row[0]) for row in rows):
        # Then the questions have the same depths and lengths for every network.
        rows = [[reading.notation.as_tree(question), *others] for question, *others in rows]
    corpus = Corpus(columns=columns, tags=reading.tags, rows=rows)
    may_be_letters = options.letters is None and not is_tree and _has_lone_words(corpus, options)
    data = Imported(corpus, reading.valence, notices, reading.notation, is_one_way)
    return data._replace(may_be_letters=may_be_letters, has_tree_questions=options.tree_questions)


def _require_no_merging(candidates: list[Candidate]) -> None:
    """Ask if two inputs differ only in what reading drops, unless the file gives some input several answers anyway."""
    if len({row.typed for row in candidates}) < len({(row.typed, *row.texts) for row in candidates}):
        return
    firsts: dict[str, Candidate] = {}
    for row in candidates:
        first = firsts.setdefault(row.texts[0], row)
        if first.typed != row.typed:
            both = f"lines {first.line} and {row.line}, {excerpt(first.typed)} and {excerpt(row.typed)}"
            raise TwoReadings(f"{both}, become the same unless they are read exactly.", "--exact", "--no-exact")


def _has_lone_words(corpus: Corpus, options: Options) -> bool:
    """Say whether most items have a word all of their own as a cell. An answer is one word in any case."""
    count = len(set(corpus.items()))
    columns = corpus.columns[:1] if options.kind == "questions" else corpus.columns
    lone = [{text for text in corpus.cells(column) if len(text) > 1 and " " not in text} for column in columns]
    return max(map(len, lone)) >= max(_FEWEST_LONE_WORDS, _SHARE_OF_LONE_WORDS * count)


def _is_one_way(items: Collection[tuple[str, ...]], options: Options) -> bool:
    """Say whether to map one way only. By default, do so if the first column decides the others, but not the reverse.

    Letters go one way, as the letters of a question would not show which column it belongs to.
    """
    if options.is_one_way is not None:
        return options.is_one_way
    decides = [len(set(column)) == len(items) for column in zip(*items, strict=True)]
    return options.letters or (not options.keeps_repeats and decides[:1] == [True] and not all(decides))


def _rows_to_keep(
    candidates: Iterable[Candidate], inputs: int, options: Options, notices: list[str], keeps_copies: bool = False
) -> list[list[str]]:
    """Return the rows to keep. The first `inputs` columns may not repeat, but a question may have several answers."""
    kept: list[list[str]] = []
    items: set[tuple[str, ...]] = set()
    seen: set[tuple[int, str]] = set()
    aside: dict[str, list[int]] = {}
    for line, texts, tags, fault, _ in candidates:
        own = set() if options.kind == "questions" else set(enumerate(texts[:inputs]))
        is_repeat = not keeps_copies if tuple(texts) in items else not seen.isdisjoint(own)
        if fault or (is_repeat and not options.keeps_repeats):
            aside.setdefault(fault or _REPEAT, []).append(line)
            continue
        if len(kept) == MAX_ITEMS:
            raise UserError(f"line {line}: the data may have {MAX_ITEMS:,} items. Set a limit to keep the first.")
        kept.append(texts + tags)
        items.add(tuple(texts))
        seen |= own
        if len(kept) == options.limit:
            break
    reasons = {why: f"they {why} (line {listed(lines, LINES_LISTED)})" for why, lines in aside.items()}
    notices += [f"Set aside {len(lines):,} of the rows: {reasons[why]}." for why, lines in aside.items()]
    if not kept:
        raise UserError(" ".join(["it holds no usable items.", *notices]))
    lost = sum(map(len, aside.values()))
    if lost > len(kept) and len(kept) != options.limit and not options.sets_aside:
        doubt = f"{lost:,} of its {lost + len(kept):,} rows would be set aside: {'; '.join(reasons.values())}."
        raise TwoReadings(doubt, *(["--keep-repeats"] if _REPEAT in aside else []), "--set-aside")
    notices.append(f"Kept {counted(len(kept), 'item')}.")
    return kept


def _paired_rows(path: Path, partner: Path) -> list[Row]:
    """Pair the lines of two files. Refuse any sign of a missing line, which would pair all later ones wrongly."""
    ours = _lines(path)
    with naming(partner):
        theirs = _lines(partner)
    if ours == theirs and ours:
        raise UserError(f"its partner, {partner.name}, has the very same lines. Choose the other half of the data.")
    our_blanks, their_blanks = ([at for at, line in enumerate(half, 1) if not line] for half in (ours, theirs))
    if len(ours) != len(theirs):
        problem = f"it has {counted(len(ours), 'line')}, but its partner, {partner.name}, has {len(theirs):,}."
    elif our_blanks != their_blanks and len(our_blanks) == len(their_blanks):
        problem = f"its blank lines are not where those of {partner.name} are, so the items between are out of step."
    else:
        pairs = zip(ours, theirs, strict=True)
        return [Row(number, list(cells)) for number, cells in enumerate(pairs, 1) if any(cells)]
    for file, blanks in ((path, our_blanks), (partner, their_blanks)):
        if blanks:
            problem += f" {file.name} is blank at line {listed(blanks, LINES_LISTED)}."
    raise UserError(f"{problem} Each line must match the same line of the other file.")


def _lines(path: Path) -> list[str]:
    """Return a file's lines, without any blank ones at the end."""
    return [line.strip() for line in io.StringIO(read_text(path).rstrip(), newline=None)]


def words_of_items(data: Imported, column: str) -> list[list[str]]:
    cells = data.corpus.cells(column)
    if data.holds_trees(column):
        return [leaves(parse_tree_or_word(cell, data.notation.brackets)) for cell in cells]
    return list(map(data.notation.split, cells))


def distinct_words(items: list[list[str]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(items)))


def with_test_items(data: Imported, files: Sequence[Path], options: Options) -> Imported:
    """Add the items of a test file, or of two parallel files, to the end of a corpus as held-out rows."""
    if len(files) > 2:
        raise UserError("Give one test file, or two if each holds one side of the pairs.")
    is_binarised = data.notation.nodes == "binarised"
    has_labels = bool(data.notation.labels) if options.has_labels is None else options.has_labels
    options = options._replace(limit=None, is_one_way=data.is_one_way, has_labels=has_labels)
    options = options._replace(is_exact=data.notation.punctuation == "exact")
    with naming(files[0]):
        test = import_file(files[0], options, *files[1:])
        if is_binarised != (test.notation.nodes == "binarised"):
            raise UserError("its trees branch so differently from the training trees that one network can't read both.")
        rows = _fitted_rows(_respelled(test, data), data.corpus, data.notation)
        if len(data.corpus.rows) + len(rows) > MAX_ITEMS:
            raise UserError(f"with its {len(rows):,} items the data would pass {MAX_ITEMS:,}. Set a lower limit.")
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


def _fitted_rows(test: Corpus, corpus: Corpus, notation: Notation) -> list[list[str]]:
    """Return the test rows under the corpus's headings. Columns are matched by name, or else by place."""
    ours, theirs = test.item_columns, corpus.item_columns
    if len(ours) != len(theirs):
        raise UserError(f"it has {counted(len(ours), 'column')} of items, but the training items have {len(theirs)}.")
    columns = theirs if set(ours) == set(theirs) else ours
    # If they are the wrong way round, the test items share far more words with the corpus once they are reversed.
    words = notation.words if notation.letters else plain_words
    tested, trained = (
        [set(words(" ".join(table.cells(column)[:_ROWS_STUDIED]))) for column in table.item_columns]
        for table in (test, corpus)
    )
    straight = sum(map(len, map(set.intersection, tested, trained)))
    crossed = sum(map(len, map(set.intersection, reversed(tested), trained)))
    if columns == ours and crossed > 2 * straight + 1:
        raise UserError(f"its columns seem to be the other way round. They should be {', then '.join(theirs)}.")
    by_place = len(test.tags) == len(corpus.tags) and set(test.tags).isdisjoint(corpus.tags)
    tags = test.tags if by_place else corpus.tags
    blank = [""] * len(test.rows)
    headings = [*columns, *corpus.columns[len(columns) :], *tags]
    present = [*columns, NODE_ANSWERS] if NODE_ANSWERS in test.columns else columns
    cells = [test.cells(heading) if heading in present + test.tags else blank for heading in headings]
    return [list(row) for row in zip(*cells, strict=True)]


def _respelled(test: Imported, data: Imported) -> Corpus:
    """Rewrite the test items with the training items' capitals and brackets, which are judged for each file."""
    known = {word for column in data.corpus.columns for word in data.vocabulary(column)}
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
