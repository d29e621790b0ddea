"""Reading a grammar's rules from text. Each error says where it is."""

import difflib
import math
import re
from collections import Counter
from typing import NamedTuple

from raamsim.data.grammar.rules import (
    Alternative,
    Member,
    Members,
    Rules,
    Use,
    ending_alternatives,
    endless_symbol,
    reached_symbols,
)
from raamsim.data.text import excerpt, listed, tidy, with_plain_symbols
from raamsim.errors import UserError
from raamsim.limits import MAX_GRAMMAR_LETTERS, MAX_TREE_DEPTH, MAX_TREE_WORDS, MAX_VALENCE

_ARROW = r"(?:[-–—−]+>|[→⟶➔➝]|::=)"
_TOKEN = re.compile(
    rf"""
      (?P<comment> \#.* )
    | (?P<arrow> {_ARROW} )
    | (?P<means> =+> | [⇒⟹] )
    | (?P<bar> \| )
    | (?P<joiner> \\ (?=\s*(?:\#|$)) )
    | (?P<quoted> ['‘’`] (?> \\'(?=') | . )*? ['‘’] (?!\w) | ["“”„] .*? ["“”] )
    | (?P<unclosed> ['‘’`"“”„] \S* )
    | (?P<weight> \[ [^\]]* \]? )
    | (?P<bracket> [()] )
    | (?P<name> (?: (?!{_ARROW}|=+>) [^\s\#|()\["“”⇒⟹\\\ufeff] )+ | \\ )
    """,
    re.VERBOSE,
)
_RULE_START = re.compile(rf"\s*[^\s,;\t|]+\s*{_ARROW}")
_WEIGHT_FIRST = re.compile(r"\s*(\d*\.?\d+)\s+([A-Z]\S*)\s+([^\s#][^#]*)(#.*)?")
_LINES_STUDIED = 50


class Token(NamedTuple):
    """One piece of a grammar's text. `line` counts from 1, and `column` from 0."""

    kind: str
    text: str
    line: int
    column: int


class GrammarError(UserError):
    """An error in a grammar's text, at the place of `token`."""

    def __init__(self, problem: str, token: Token) -> None:
        super().__init__(f"line {token.line}: {problem}")
        self.token = token


def lines_of(text: str) -> list[str]:
    return re.split(r"\r\n|[\r\n\u2028\u2029]", text)


def line_tokens(line: str, number: int) -> list[Token]:
    return [Token(match.lastgroup or "", match[0], number, match.start()) for match in _TOKEN.finditer(line)]


def in_usual_notation(text: str) -> str:
    """Return a grammar in NLTK's notation, line for line. It may have had its weights first, or \\' inside quotes."""
    lines = lines_of(text)
    symbols = _symbols_after_weights(lines)
    for at, line in enumerate(lines):
        if symbols and (rule := _WEIGHT_FIRST.fullmatch(line)):
            parts = [part if part in symbols else _quoted(part) for part in rule[3].split()]
            lines[at] = f"{rule[2]} -> {' '.join(parts)} [{rule[1]}] {rule[4] or ''}".rstrip()
        elif "\\'" in line:
            lines[at] = _TOKEN.sub(_unescaped, line)
    return "\n".join(lines)


def _symbols_after_weights(lines: list[str]) -> set[str]:
    """Return the symbols, if each rule is a weight, a symbol and its parts, as in "3 S NP VP".

    Numbered sentences look much the same, but their first words are seldom used in each other's lines.
    """
    written = [line for line in lines if line.strip() and not line.lstrip().startswith("#")]
    rules = [rule for line in written if (rule := _WEIGHT_FIRST.fullmatch(line))]
    symbols = {rule[2] for rule in rules}
    used = {part for rule in rules for part in rule[3].split() if part != rule[2]} & symbols
    return symbols if 2 * len(rules) > len(written) and 2 * len(used) > len(symbols) else set()


def _unescaped(token: re.Match[str]) -> str:
    inside = token[0][1:-1]
    return _quoted(inside.replace("\\'", "'")) if token.lastgroup == "quoted" and "\\'" in inside else token[0]


def _quoted(word: str) -> str:
    return f'"{word}"' if "'" in word else f"'{word}'"


def statements(text: str) -> list[list[Token]]:
    """Return the tokens of each rule or directive, together with the lines that continue it."""
    joined: list[list[Token]] = []
    is_continued = False
    for number, line in enumerate(lines_of(text), 1):
        written = [token for token in line_tokens(line, number) if token.kind != "comment"]
        tokens = [token for token in written if token.kind != "joiner"]
        if not tokens:
            continue
        for token in tokens:
            _require_closed(token)
        starts_anew = any(token.kind == "arrow" for token in tokens) or tokens[0].text.startswith("%")
        follows_bar = bool(joined) and joined[-1][-1].kind == "bar" and not starts_anew
        if joined and (is_continued or follows_bar or tokens[0].kind in ("bar", "means")):
            joined[-1] += tokens
        else:
            joined.append(tokens)
        is_continued = written[-1].kind == "joiner"
    return joined


def looks_like_grammar(text: str) -> bool:
    """Say whether most of the first lines are rules. A list such as `dog -> perro` doesn't count."""
    lines = [line.strip("\ufeff \t") for line in lines_of(in_usual_notation(text[:20_000]))]
    lines = [line for line in lines if line and not line.startswith(("#", "%", "|", "=>"))][:_LINES_STUDIED]
    rules = [line_tokens(line, 0) for line in lines if _RULE_START.match(line)]
    continued = sum(line.endswith(("\\", "|")) for line in lines)
    if not rules or 2 * (len(rules) + continued) <= len(lines):
        return False
    symbols = {rule[0].text for rule in rules}
    right_sides = [token for rule in rules for token in rule[2:]]
    return any(token.kind in ("quoted", "bar") or token.text in symbols for token in right_sides)


def _require_closed(token: Token) -> None:
    runs_into_next = token.kind == "quoted" and re.search(r"\s['‘\"“]\w|\|\s*['‘\"“]$", token.text[1:])
    if token.kind == "unclosed" or (runs_into_next and token.text[1:-1] != "|"):
        raise GrammarError(f"the quotation mark before {excerpt(token.text[1:].split(' ')[0])} is never closed.", token)


_MARKED = re.compile(r"(.+?)(/\d+)?")
_NOTHING = ("ε", "ϵ", "λ", "∅")
_LONGEST_NAME = 100
_WORDS_LISTED = 8


def read_rules(text: str, makes_trees: bool | None = None) -> Rules:
    """Read a grammar. If `makes_trees` is None, it makes trees when it has brackets outside quotes."""
    if len(text) > MAX_GRAMMAR_LETTERS:
        raise UserError(f"a grammar may have {MAX_GRAMMAR_LETTERS:,} characters at most.")
    directives, rules = [], []
    for statement in statements(text):
        if statement[0].text.startswith("%"):
            directives.append(statement)
        else:
            _check_rule(statement)
            rules.append(statement)
    if not rules:
        raise UserError("it holds no rules. A rule is written as S -> 'a' B | 'c'.")
    reader = _RuleReader(rules, makes_trees)
    start = _start(directives, rules[0][0], reader.heads)
    return reader.read(start)


def _check_rule(tokens: list[Token]) -> None:
    arrows = [token for token in tokens if token.kind == "arrow"]
    head = tokens[0]
    if not arrows and len(tokens) > 1 and tokens[1].kind == "means":
        raise GrammarError("a rule's arrow is ->. The arrow => comes before a translation.", tokens[1])
    if not arrows:
        raise GrammarError("this has no arrow. A rule is written as S -> 'a' B, and a comment starts with #.", head)
    if tokens[1:2] and tokens[1].kind == "weight":
        raise GrammarError("features in square brackets can't be read. Give each form a symbol of its own.", tokens[1])
    if head.kind != "name" or tokens[1] != arrows[0]:
        raise GrammarError("one symbol, without quotes, should stand before the arrow.", head)
    if len(arrows) > 1:
        raise GrammarError("this is a second ->. Start a new line for a rule, or write => to translate.", arrows[1])
    if len(head.text) > _LONGEST_NAME:
        raise GrammarError(f"a symbol may have {_LONGEST_NAME} letters at most.", head)


def _start(directives: list[list[Token]], first: Token, heads: dict[str, Token]) -> str:
    start = first
    for directive in directives:
        if "".join(token.text for token in directive[:-1]) != "%start":
            raise GrammarError("the only directive is %start, with one symbol. A comment starts with #.", directive[0])
        start = directive[-1]
    if start.text not in heads:
        raise GrammarError(f"{excerpt(start.text)} has no rule.", start)
    return start.text


class _RuleReader:
    def __init__(self, rules: list[list[Token]], makes_trees: bool | None) -> None:
        self.rules = rules
        self.heads = {rule[0].text: rule[0] for rule in reversed(rules)}
        kinds = {token.kind for rule in rules for token in rule}
        self.is_paired = "means" in kinds
        self.makes_trees = "bracket" in kinds if makes_trees is None else makes_trees
        # Then a name in lower case may be a mistyped symbol, and can't be taken for a word.
        self.needs_quotes = "quoted" in kinds and any(symbol[0].islower() for symbol in self.heads)
        self.unquoted: dict[str, None] = {}

    def read(self, start: str) -> Rules:
        written: dict[str, list[list[Token]]] = {}
        for head, _arrow, *right_side in self.rules:
            written.setdefault(head.text, []).extend(_split(right_side, "bar"))
        alternatives = {symbol: self._alternatives(symbol, choices) for symbol, choices in written.items()}
        ending = ending_alternatives(alternatives)
        if start not in ending:
            culprit = endless_symbol(start, alternatives, ending)
            problem = f"{culprit} never comes to an end. Give it an alternative that doesn't lead back to it."
            raise GrammarError(problem, self.heads[culprit])
        used = reached_symbols(start, ending)
        notices = []
        if self.unquoted:
            notices.append(f"Taken for words, though not in quotes: {listed(list(self.unquoted), _WORDS_LISTED)}.")
        if endless := [symbol for symbol in alternatives if symbol not in ending]:
            notices.append(f"Left out, as they never come to an end: {listed(endless, _WORDS_LISTED)}.")
        if unused := [symbol for symbol in alternatives if symbol in ending and symbol not in used]:
            notices.append(f"Not used, as {start} doesn't lead to them: {listed(unused, _WORDS_LISTED)}.")
        return Rules(start, {symbol: ending[symbol] for symbol in used}, self.is_paired, self.makes_trees, notices)

    def _alternatives(self, symbol: str, choices: list[list[Token]]) -> list[Alternative]:
        alternatives = [self._alternative(symbol, tokens) for tokens in choices]
        for alternative, share in zip(alternatives, _shares(list(map(_weight, choices))), strict=True):
            alternative.weight = share
        if not any(alternative.weight for alternative in alternatives):
            raise GrammarError(f"every alternative of {symbol} has a weight of 0.", self.heads[symbol])
        return [alternative for alternative in alternatives if alternative.weight]

    def _alternative(self, symbol: str, tokens: list[Token]) -> Alternative:
        left, *right = _split([token for token in tokens if token.kind != "weight"], "means")
        if len(right) > 1:
            second = [token for token in tokens if token.kind == "means"][1]
            raise GrammarError("an alternative has one => at most. Is a | missing?", second)
        symbols = [token for token in left if self._symbol(token)]
        names = [token.text for token in symbols]
        totals, so_far = Counter(names), Counter[str]()
        uses = []
        for token in symbols:
            so_far[token.text] += 1
            is_repeated = totals[token.text] > 1
            if is_repeated and token.text not in self.heads:
                raise GrammarError(f"{token.text} is used twice. Give each use a digit of its own.", token)
            uses.append(Use(self._symbol(token), f"{token.text}/{so_far[token.text]}" if is_repeated else token.text))
        members = translation = self._members(left, {token: number for number, token in enumerate(symbols)})
        if right:
            numbers = {token: _use_number(token, names) for token in right[0] if self._symbol(token)}
            translation = self._members(right[0], numbers)
        text = " ".join(token.text[1:-1] if token.kind == "quoted" else token.text for token in left)
        return Alternative(symbol, tidy(text).replace("( ", "(").replace(" )", ")"), uses, members, translation)

    def _symbol(self, token: Token) -> str:
        """Return the symbol that a token names, or "" if it names none."""
        if token.kind != "name":
            return ""
        unmarked = _MARKED.fullmatch(token.text)
        names = [token.text, unmarked[1] if unmarked else ""]
        return next((name for name in names if name in self.heads), "")

    def _members(self, tokens: list[Token], use_numbers: dict[Token, int]) -> Members:
        groups: list[list[Member]] = [[]]
        openings: list[Token] = []
        if len(tokens) > MAX_TREE_WORDS:
            raise GrammarError(f"an alternative may have {MAX_TREE_WORDS} parts at most.", tokens[0])
        for token in tokens:
            if token in use_numbers:
                groups[-1].append(use_numbers[token])
                continue
            for word in self._words(token):
                if not self.makes_trees or word not in ("(", ")"):
                    groups[-1].append(word)
                elif word == "(":
                    groups.append([])
                    openings.append(token)
                    if len(openings) > MAX_TREE_DEPTH:
                        raise GrammarError(f"brackets may nest {MAX_TREE_DEPTH} deep at most.", token)
                elif not openings:
                    raise GrammarError('this ")" closes nothing.', token)
                else:
                    group = _node(groups.pop(), openings.pop())
                    groups[-1].append(group)
        if openings:
            raise GrammarError('this "(" is never closed.', openings[-1])
        return _node(groups[0], tokens[0]) if self.makes_trees and len(groups[0]) > 1 else tuple(groups[0])

    def _words(self, token: Token) -> list[str]:
        if token.kind == "name" and token.text in _NOTHING:
            return []
        if token.kind == "name":
            self._require_word(token)
            self.unquoted[token.text] = None
        text = with_plain_symbols(tidy(token.text[1:-1] if token.kind == "quoted" else token.text))
        words = re.sub(r"([()])", r" \1 ", text).split() if self.makes_trees else text.split()
        if any(len(word) > _LONGEST_NAME for word in words):
            raise GrammarError(f"a word may have {_LONGEST_NAME} letters at most.", token)
        return words

    def _require_word(self, token: Token) -> None:
        """Refuse a name that has no rule, if it is more likely a typing error than a word."""
        name = token.text
        if name[-1] in ",;." or (len(name) > 1 and name[-1] in "*+?"):
            advice = "Separate symbols with spaces and alternatives with |, and put words in quotes."
            raise GrammarError(f'the "{name[-1]}" in {excerpt(name)} means nothing here. {advice}', token)
        if name[-1] in "'’":
            raise GrammarError(f"{excerpt(name)} has no rule. If it is a word, its opening quote is missing.", token)
        if name[0].isupper() or (len(name) > 1 and name[0] == "<") or self.needs_quotes:
            by_capitals = {symbol.upper(): symbol for symbol in self.heads}
            nearest = difflib.get_close_matches(name[:_LONGEST_NAME].upper(), by_capitals, n=1)
            hint = f" Did you mean {by_capitals[nearest[0]]}?" if nearest else ""
            raise GrammarError(f"{excerpt(name)} has no rule.{hint} If it is a word, put it in quotes.", token)


def _split(tokens: list[Token], kind: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == kind:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _node(members: list[Member], opening: Token) -> Members:
    if len(members) < 2:
        problem = "brackets make a subtree of two or more parts. For an optional part, write two alternatives."
        raise GrammarError(problem, opening)
    if len(members) > MAX_VALENCE:
        raise GrammarError(f"a tree's node may have {MAX_VALENCE} parts at most. Group some in brackets.", opening)
    return tuple(members)


def _use_number(token: Token, names: list[str]) -> int:
    name = token.text
    if names.count(name) == 1:
        return names.index(name)
    if name in names or f"{name}/1" in names:
        raise GrammarError(f"which {name} is meant? Write {name}/1 and {name}/2, on both sides of =>.", token)
    raise GrammarError(f"{name} is in the translation, but not before the =>.", token)


def _weight(tokens: list[Token]) -> float | None:
    weight = None
    for token in tokens:
        if token.kind != "weight":
            continue
        if not re.fullmatch(r"\[\s*(\d{1,9}([.,]\d*)?|\.\d+)([eE]-\d+)?\s*\]", token.text):
            raise GrammarError("square brackets hold a weight, such as [0.3]. A subtree has round ones.", token)
        if weight is not None:
            raise GrammarError("an alternative has one weight at most. Is a | missing?", token)
        weight = float(token.text[1:-1].replace(",", "."))
    return weight


def _shares(weights: list[float | None]) -> list[float]:
    """Return weights that add up to 1. Missing ones share what is left of 1, or count as 1 if nothing is left."""
    left = 1 - math.fsum(weight or 0 for weight in weights)
    usual = left / max(1, weights.count(None)) if left > 1e-9 else 1
    filled = [usual if weight is None else weight for weight in weights]
    total = math.fsum(filled) or 1
    return [weight / total for weight in filled]
