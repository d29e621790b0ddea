"""Reading bracketed trees: one after another in a text, in the columns of a table, or as questions."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from raamsim.data.corpus import NODE_ANSWERS
from raamsim.data.language import Notation
from raamsim.data.text import Capitals, as_one_word, excerpt, tidy, with_plain_symbols, without_initial_capital
from raamsim.data.trees import (
    BracketError,
    Structure,
    binarised,
    bracket_tokens,
    bracketed,
    bracketed_or_word,
    have_labels,
    labels_each_word,
    labels_of,
    leaves,
    map_words,
    nodes,
    parse_forest,
    parse_tree,
    split_answers,
    unlabelled,
)
from raamsim.errors import UserError
from raamsim.importing.columns import cell, column_names, find_columns, split_at_first_item
from raamsim.importing.options import Candidate, Options, Reading, TwoReadings, word_fault
from raamsim.importing.tables import Row
from raamsim.limits import MAX_PORTS, MAX_SENTENCE_WORDS, MAX_TREE_DEPTH, MAX_TREE_WORDS, MAX_VALENCE

Brackets = Literal["()", "[]"]
_ROWS_STUDIED = 50


class _TreeRow(NamedTuple):
    line: int
    trees: list[Structure]
    tags: list[str]


def starts_tree(text: str) -> bool:
    return with_plain_symbols(text[:1]) in ("(", "[")


def is_tree_table(rows: Iterable[Row]) -> bool:
    """Say whether most rows have several cells, and no cut between cells falls inside brackets."""
    with_trees = [row.cells for row in islice(rows, _ROWS_STUDIED) if any(map(starts_tree, row.cells))]
    whole = [cells for cells in with_trees if sum(map(bool, cells)) > 1 and all(map(_is_balanced, cells))]
    return 2 * len(whole) > len(with_trees)


def read_tree_text(text: str, options: Options) -> Reading:
    lines = [tidy(line) for line in text.splitlines()]
    first = next((at for at, line in enumerate(lines) if starts_tree(line)), None)
    if first is None:
        raise UserError("it holds no trees. A tree is written in brackets, such as (a (b c)) or [a [b c]].")
    notices = [f"Line {at + 1} is taken for a title." for at in range(first) if lines[at]]
    brackets = _brackets(lines[first])
    body = "\n".join("" if line.startswith("#") else line for line in lines[first:])
    rows = [_TreeRow(line, [tree], []) for line, tree in _forest(body, first + 1, brackets)]
    return _reading(rows, ["tree"], [], brackets, options, notices)


def read_tree_table(rows: list[Row], options: Options) -> Reading:
    """Read a table in which some columns hold trees. The other columns become tags."""
    if not is_tree_table(rows):
        lines: list[str] = []
        for row in rows:
            lines += [""] * (row.number - 1 - len(lines))
            lines.append(tidy(" ".join(row.cells)))
        return read_tree_text("\n".join(lines), options)
    heading, body, notices = split_at_first_item(rows, lambda row: any(map(starts_tree, row.cells)))
    used = [at for at in range(max(len(row.cells) for row in body)) if any(cell(row, at) for row in body)]
    places = [at for at in used if 2 * sum(starts_tree(cell(row, at)) for row in body) >= len(body)]
    if not 1 <= len(places) <= MAX_PORTS:
        raise UserError(f"it should have 1 to {MAX_PORTS} columns of trees, not {len(places)}.")
    others = [at for at in used if at not in places]
    columns, tags = column_names(heading, places, others, ["tree"] if len(places) == 1 else [])
    if tags:
        notices.append(f"Taken for tags: {', '.join(tags)}.")
    brackets = _brackets(next(text for text in body[0].cells if starts_tree(text)))
    tree_rows = []
    for row in body:
        trees = [_one_tree(cell(row, at), row.number, brackets) for at in places]
        tree_rows.append(_TreeRow(row.number, trees, [tidy(cell(row, at)).lower() for at in others]))
    return _reading(tree_rows, columns, tags, brackets, options, notices)


def gives_node_answers(text: str) -> bool:
    """Say whether most lines are one tree with an answer for each node, as in the Stanford Sentiment Treebank."""

    def is_such_a_tree(line: str) -> bool:
        with suppress(BracketError):
            return labels_each_word(parse_tree(line))
        return False

    verdicts = [is_such_a_tree(row.cells[0]) for row in _whole_lines(text)[:_ROWS_STUDIED]]
    return 2 * sum(verdicts) > len(verdicts)


def _whole_lines(text: str) -> list[Row]:
    """Return each line but the comments as a row of one cell. In a treebank, commas and quotation marks are words."""
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    return [Row(number, [line]) for number, line in lines if line and not line.startswith("#")]


def read_node_answers(text: str, options: Options) -> Reading:
    """Read trees that have an answer at every node. The question is the plain tree, and its answer is the root's."""
    rows = _whole_lines(text)
    trees = [_one_tree(row.cells[0], row.number, "()") for row in rows]
    words = leaves(tuple(trees))
    capitals = Capitals(words, any(word != word.upper() for word in words))
    notation = Notation(punctuation="exact" if options.is_exact else "symbols")

    def candidate(row: Row, labelled: Structure) -> Candidate:
        labelled = labelled if options.is_exact else map_words(labelled, capitals.spelling)
        try:
            tree, answers = split_answers(labelled)
        except UserError:
            return Candidate(row.number, [""], [], "are not a tree with an answer at every node")
        fault = _fault(tree, fewest_words=1) or word_fault(answers.values())
        if options.tree_questions:
            return Candidate(row.number, [bracketed_or_word(tree), answers[()], bracketed(labelled)], [], fault)
        sequence = bracket_tokens(bracketed_or_word(tree))
        if len(sequence) > MAX_SENTENCE_WORDS:
            fault = f"have more than {MAX_SENTENCE_WORDS} words and brackets"
        return Candidate(row.number, [" ".join(sequence), answers[()]], [], fault)

    if options.tree_questions:
        columns, notice = ["question", "answer", NODE_ANSWERS], "Each node's label is taken for its answer."
    else:
        columns, notice = ["question", "answer"], "Each tree's first label is its answer. The others are dropped."
    return Reading(columns, [], map(candidate, rows, trees), notation, 0, [notice])


def read_tree_questions(rows: list[Row], options: Options) -> Reading:
    """Read a table in which each question is a tree or a lone word. The trees keep their shape."""
    body, texts, tags, notices = find_columns(rows, options)
    written = [[tidy(" ".join(cell(row, at) for at in places)) for places in texts.values()] for row in body]
    first_tree = next((question for question, _ in written if starts_tree(question)), None)
    if first_tree is None:
        raise UserError("its questions should be trees in brackets, such as (and true (not false)).")
    notation = Notation(punctuation="exact" if options.is_exact else "symbols", brackets=_brackets(first_tree))
    answer_words = [word for _, answer in written for word in notation.words(answer)]
    capitals = Capitals(answer_words, any(text != text.upper() for row in written for text in row))

    def candidate(row: Row, cells: list[str]) -> Candidate:
        question, answer = cells
        is_word = question and " " not in question and {"(", ")", *notation.brackets}.isdisjoint(question)
        tree = (question,) if is_word else _one_tree(question, row.number, notation.brackets)
        words = notation.words(answer)
        if not options.is_exact:
            tree, words = map_words(tree, without_initial_capital), list(map(capitals.spelling, words))
        answer = as_one_word(words)
        fault = _fault(tree, fewest_words=1) or (word_fault([answer]) if answer else "have an empty cell")
        labels = [tidy(cell(row, at)).lower() for at in tags.values()]
        return Candidate(row.number, [bracketed_or_word(tree, notation.brackets), answer], labels, fault)

    return Reading(list(texts), list(tags), map(candidate, body, written), notation, 0, notices)


def _is_balanced(text: str) -> bool:
    return text.count("(") + text.count("[") == text.count(")") + text.count("]")


def _brackets(tree: str) -> Brackets:
    return "[]" if with_plain_symbols(tree).startswith("[") else "()"


def _forest(text: str, first_line: int, brackets: Brackets) -> list[tuple[int, Structure]]:
    """Return each tree in a text, with the line on which it starts."""
    breaks = [match.end() for match in re.finditer("\n", text)]
    try:
        forest = parse_forest(with_plain_symbols(text), brackets, allows_empty=True)
        return [(first_line + bisect_right(breaks, at), tree) for at, tree in forest]
    except BracketError as error:
        raise UserError(f"line {first_line + bisect_right(breaks, error.position)}: {error.problem}.") from None


def _one_tree(text: str, line: int, brackets: Brackets) -> Structure:
    forest = _forest(tidy(text), line, brackets) if starts_tree(text) else []
    if len(forest) > 1:
        raise UserError(f"line {line}: a cell should hold one tree. Put brackets round the whole.")
    return forest[0][1] if forest else ()


def _reading(
    rows: list[_TreeRow], columns: list[str], tags: list[str], brackets: Brackets, options: Options, notices: list[str]
) -> Reading:
    worded = [tree for row in rows for tree in row.trees if leaves(tree)]
    has_labels = have_labels(worded) if options.has_labels is None else options.has_labels
    if has_labels is None:
        doubt = "the first word in each pair of brackets could be a label to drop, or a word to keep."
        raise TwoReadings(f"in {excerpt(bracketed(worded[0]))}, {doubt}", "--labels", "--no-labels")
    labels: set[str] = set()
    if has_labels:
        labels = {label for row in rows for tree in row.trees for label in labels_of(tree) if not word_fault([label])}
        notices.append("These are Penn-style trees: their labels are dropped, and their words kept.")
        rows = [row._replace(trees=[unlabelled(tree) for tree in row.trees]) for row in rows]
    usable = [tree for row in rows for tree in row.trees if not _fault(tree)]
    sizes = {len(node) for tree in usable for _, node in nodes(tree)}
    valence = max(sizes, default=2)
    notation = Notation(
        punctuation="exact" if options.is_exact else "symbols", brackets=brackets, labels=sorted(labels)
    )
    if has_labels or valence > MAX_VALENCE:
        notices.append("The trees are made binary, branching to the right.")
        notation = notation.replace(nodes="binarised")
        valence = 2
    elif len(sizes) > 1:
        notation = notation.replace(nodes="ragged")
    words = [word for tree in usable for word in leaves(tree)]
    capitals = Capitals(words, any(word != word.upper() for word in words))
    spelling = capitals.spelling if has_labels else without_initial_capital

    def candidate(row: _TreeRow) -> Candidate:
        trees = row.trees if options.is_exact else [map_words(tree, spelling) for tree in row.trees]
        shaped = [binarised(tree) if notation.nodes == "binarised" else tree for tree in trees]
        fault = next(filter(None, map(_fault, shaped)), "")
        return Candidate(row.line, [bracketed(tree, brackets) for tree in shaped], row.tags, fault)

    return Reading(columns, tags, map(candidate, rows), notation, valence, notices)


def _fault(tree: str | Structure, fewest_words: int = 2) -> str:
    words = leaves(tree)
    if not words:
        return "hold no tree, or an empty one"
    if isinstance(tree, str) or len(words) < fewest_words:
        return "have fewer than two words"
    if len(words) > MAX_TREE_WORDS:
        return f"have more than {MAX_TREE_WORDS} words"
    if not all(node for _, node in nodes(tree)):
        return "have empty brackets"
    if max(len(path) for path, _ in nodes(tree)) >= MAX_TREE_DEPTH:
        return f"are more than {MAX_TREE_DEPTH} deep"
    return word_fault(words)
