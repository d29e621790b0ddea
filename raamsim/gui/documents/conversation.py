"""What has been asked of one document. The console and the Ask view share it."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from raamsim.analysis.answers import Answer
from raamsim.analysis.requests import Reply, Similar, as_asked, is_reworded, reply
from raamsim.data.asking import Refusal
from raamsim.engine.layers import Weights
from raamsim.errors import UserError
from raamsim.gui.documents.document import Document, transcript_line
from raamsim.gui.documents.jobs import engine_loading

_MOST_KEPT = 30


class Exchange(NamedTuple):
    """One question and its reply, which is a string for a refusal.

    `weights` are those that answered, and `colour_of` has each column's colour.
    `asked` is the text in the network's own words, if those are others. `offer` is a refusal's nearest text.
    """

    text: str
    reply: Reply | str
    colour_of: dict[str, int]
    epoch: int
    is_trained: bool
    weights: Weights
    route: str | None
    asked: str
    offer: str


class Conversation(QObject):
    """Keeps the recent exchanges. `standing` is the latest exchange, until another item becomes the current one."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.exchanges: list[Exchange] = []
        self.standing: Exchange | None = None
        self._document = document
        self._item = document.current
        document.selection_changed.connect(self._follow_item)
        document.rebuilt.connect(self._move_on)

    @staticmethod
    def of(document: Document) -> "Conversation":
        return document.findChild(Conversation) or Conversation(document)

    def ask(self, text: str, route: str | None = None) -> Exchange:
        """Ask the network. An input that can be read becomes the current item, and goes into the transcript."""
        engine_loading().wait()
        document = self._document
        network, snapshot = document.network, document.snapshot
        response: Reply | str
        asked = offer = ""
        try:
            response = reply(network, text, route)
            own_words = as_asked(network, response)
            asked = own_words if is_reworded(text, own_words) else ""
        except Refusal as refusal:
            response, offer = refusal.problem, refusal.offer
        except UserError as error:
            response = str(error)
        colour_of = {name: network.colour(name) for name in network.dataset.languages}
        epoch = snapshot.position.epoch
        exchange = Exchange(text, response, colour_of, epoch, snapshot.is_trained, network.weights, route, asked, offer)
        if not isinstance(response, str):
            status = response.status if isinstance(response, Answer) else ""
            line = transcript_line(epoch, text, asked, response.text, status)
            document.write_down(transcript=[*document.notebook.transcript, line])
        if isinstance(response, Answer | Similar):
            document.point_at(response.query)
        self.exchanges = [*self.exchanges[1 - _MOST_KEPT :], exchange]
        self.standing = exchange
        self.changed.emit()
        return exchange

    def _follow_item(self) -> None:
        if self._document.current != self._item:
            self._move_on()

    def _move_on(self) -> None:
        self._item, self.standing = self._document.current, None
        self.changed.emit()
