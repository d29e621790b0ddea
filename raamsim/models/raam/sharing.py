"""Which port reads which columns, and with which word codes."""

from collections.abc import Sequence
from functools import partial
from itertools import count

from raamsim.data import codes
from raamsim.data.lexicon import Lexicon
from raamsim.errors import UserError
from raamsim.limits import MAX_PORTS, MAX_WORDS
from raamsim.models.common.designs import Plan
from raamsim.models.raam.spec import PortSpec, RaamSpec


def spec_of(plan: Plan) -> RaamSpec:
    assert isinstance(plan.network, RaamSpec)
    return plan.network


def port_of(plan: Plan, column: str) -> PortSpec:
    """The port that reads a column. One that none reads is taken to be written as the first port's are."""
    ports = spec_of(plan).ports
    return next((port for port in ports if column in port.reads), ports[0])


def unused_name(wanted: str, taken: Sequence[str]) -> str:
    names = (wanted if number == 1 else f"{wanted[:90]} {number}" for number in count(1))
    return next(name for name in names if name not in taken)


def words_in(plan: Plan, columns: Sequence[str]) -> list[str]:
    """The words that some columns use, as their present codes spell them."""
    words = (word for column in columns for word in plan.fact(("words", column), partial(_words, plan, column)))
    return list(dict.fromkeys(words))


def _words(plan: Plan, column: str) -> list[str]:
    port = port_of(plan, column)
    lexicon = plan.lexicons[port.lexicon]
    if column not in port.reads:
        lexicon = plan.lexicons.get(column, lexicon)
    language = port.language(lexicon)
    cells = [cell for cell in dict.fromkeys(plan.corpus.cells(column)) if cell.strip()]
    return list(dict.fromkeys(word for cell in cells for word in language.spelled(cell)))


def why_apart(plan: Plan, columns: Sequence[str]) -> str:
    """Why one port can't read all these columns, or "" if it can."""
    ports = [port_of(plan, column) for column in columns]
    if len({port.valence for port in ports}) > 1:
        return "One port reads only sentences, or only trees with one number of branches."
    if any(port.notation != ports[0].notation for port in ports):
        return "These columns are written in different notations, so one port can't read them all."
    return ""


def with_codes_for(plan: Plan, columns: Sequence[str], preferred: Sequence[str]) -> tuple[Plan, str]:
    """The name of a table of codes with all the words of some columns. If there is none, one is added.

    No table is removed, so that a port can go back to its own.
    """
    words = words_in(plan, columns)
    for name in [*preferred, *plan.lexicons]:
        if name in plan.lexicons and plan.lexicons[name].codes.keys() >= set(words):
            return plan, name
    if len(plan.lexicons) >= MAX_PORTS or len(words) > MAX_WORDS:
        raise UserError("There is no room for a table of codes with the words of all these columns.")
    tables = [plan.lexicons[port_of(plan, column).lexicon] for column in columns]
    name = unused_name("shared", list(plan.lexicons))
    return plan.replace(lexicons={**plan.lexicons, name: _merged(tables, words)}), name


def _merged(tables: Sequence[Lexicon], words: list[str]) -> Lexicon:
    lexicon = codes.usual(words)
    known = set(words)
    classes = {word: name for table in tables for word, name in table.classes.items() if word in known}
    aliases = {
        alias: meaning for table in tables for alias, meaning in table.aliases.items() if known >= set(meaning.split())
    }
    return lexicon.replace(classes=classes, aliases=aliases)
