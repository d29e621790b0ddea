"""A lecture's tab."""

from PySide6.QtWidgets import QWidget

from raamsim.gui.lectures.document import LectureDocument


class LectureEditor(QWidget):
    def __init__(self, document: LectureDocument) -> None:
        super().__init__()
        self.document = document
