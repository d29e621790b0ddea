"""What part of a plane the map shows, and where on the screen."""

import numpy as np
from PySide6.QtCore import QRectF

from raamsim.gui.panels.state import State, number_in

_EASING = 0.12  # The share of the way to a new frame that is gone at each refresh, while training.
_LEAST_SPAN = 1e-4
_MOST_ZOOM = 200


class MapFrame:
    """It holds the points, with x to the right and y upward, unless the user has zoomed or panned."""

    def __init__(self) -> None:
        self._low, self._high = np.zeros(2), np.ones(2)
        self._size = np.ones(2)  # In pixels, when it was last drawn. The shift is a share of it.
        self.fit_again()

    def fit_again(self) -> None:
        self._is_fitted = False
        self._zoom, self._shift = 1.0, np.zeros(2)

    def hold(self, places: np.ndarray, is_eased: bool = False) -> None:
        """Eased, it makes room at once but gives it up slowly, so that one restless point doesn't shake the rest."""
        low, high = places.min(axis=0) - _LEAST_SPAN, places.max(axis=0) + _LEAST_SPAN
        if is_eased and self._is_fitted:
            low = np.minimum(low, self._low + (low - self._low) * _EASING)
            high = np.maximum(high, self._high + (high - self._high) * _EASING)
        self._low, self._high, self._is_fitted = low, high, True

    def pixels(self, places: np.ndarray, rect: QRectF, is_stretched: bool) -> np.ndarray:
        """Stretched, each axis has a scale of its own, and the points fill the rectangle."""
        self._size = np.array([rect.width(), rect.height()])
        scales = self._size / (self._high - self._low)
        if not is_stretched:
            scales[:] = scales.min()
        offsets = (places - (self._low + self._high) / 2) * scales * (1, -1)
        return np.asarray(offsets * self._zoom + self._shift * self._size + (rect.center().x(), rect.center().y()))

    def zoom(self, factor: float, offset: np.ndarray) -> None:
        """What lies `offset` pixels from the middle stays where it is. Zooming right out fits the points again."""
        zoom = min(max(self._zoom * factor, 1), _MOST_ZOOM)
        offset = offset / self._size
        self._shift = offset + (self._shift - offset) * zoom / self._zoom if zoom > 1 else np.zeros(2)
        self._zoom = zoom

    def pan(self, pixels: np.ndarray) -> None:
        self._shift = self._shift + pixels / self._size

    def state(self) -> State:
        return {"zoom": float(self._zoom), "shift-x": float(self._shift[0]), "shift-y": float(self._shift[1])}

    def restore(self, state: State) -> None:
        self._zoom = number_in(state.get("zoom"), 1, _MOST_ZOOM) or 1.0
        shift = [number_in(state.get(key), -_MOST_ZOOM, _MOST_ZOOM) or 0 for key in ("shift-x", "shift-y")]
        self._shift = np.array(shift, float)
