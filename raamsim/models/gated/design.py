"""A gated encoder-decoder for imported pairs: its size and its training follow from the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from raamsim.data.lexicon import Lexicon
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported

_UPDATES, _LEAST_EPOCHS, _MOST_EPOCHS = 2_600, 6, 1_000
# With fewer items than this, the batches are smaller, and more decay keeps it from learning by rote.
_FEW_ITEMS = 500
# The rate changes only between epochs. With fewer than this, it starts lower and falls from the start.
_FEW_EPOCHS = 12


def design(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    if data.valence or len(data.corpus.columns) != 2:
        raise UserError("a gated encoder-decoder needs two columns of sentences.")
    (source, target), items = data.corpus.columns, data.training_count
    batch, decay = (8, 0.5) if items < _FEW_ITEMS else (16, 0.2)
    epochs = int(np.clip(_UPDATES * batch // items, _LEAST_EPOCHS, _MOST_EPOCHS))
    rate, fade = (0.01, 1.0) if epochs < _FEW_EPOCHS else (0.015, 0.5)
    stage = {"task": "translate", "epochs": epochs, "rate": rate, "fade": fade}
    network = {"kind": "gated", "source": source, "target": target, "notation": data.notation}
    return {
        "network": network | {"both_ways": not data.is_one_way},
        "settings": {"hidden": 64, "code_units": 16},
        "recipes": {"quick": {"batch": batch, "decay": decay, "clip": 1.2, "weight_range": 0.25, "stages": [stage]}},
    }
