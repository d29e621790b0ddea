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


class Exchange(NamedTuple):
    """One typed text with its reply, and the weights that gave the reply."""

    text: str
    reply: Reply | Refusal
    weights: Weights


class Conversation(QObject):
    """Asks the network. `standing` is the latest exchange, until another item becomes the current one."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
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
        network = document.network
        response: Reply | Refusal
        try:
            response = reply(network, text, route)
        except UserError as error:
            response = error if isinstance(error, Refusal) else Refusal(str(error))
        else:
            own_words, status = as_asked(network, response), response.status if isinstance(response, Answer) else ""
            asked = own_words if is_reworded(text, own_words) else ""
            line = transcript_line(document.snapshot.position.epoch, text, asked, response.text, status)
            document.write_down(transcript=[*document.notebook.transcript, line])
        if isinstance(response, Answer | Similar):
            document.point_at(response.query)
        self.standing = exchange = Exchange(text, response, network.weights)
        self.changed.emit()
        return exchange

    def _follow_item(self) -> None:
        if self._document.current != self._item:
            self._move_on()

    def _move_on(self) -> None:
        self._item, self.standing = self._document.current, None
        self.changed.emit()
