"""A gated encoder-decoder for imported pairs: its size and its training follow from the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from raamsim.data.lexicon import Lexicon
from raamsim.errors import UserError
from raamsim.importing.corpora import Imported

_UPDATES = 2_100
_BATCH, _SMALL_BATCH, _FEW_ITEMS = 32, 8, 500


def design(data: Imported, codes: Sequence[Lexicon]) -> dict[str, Any]:
    if data.valence or len(data.corpus.columns) != 2:
        raise UserError("a gated encoder-decoder needs two columns of sentences.")
    (source, target), items = data.corpus.columns, len(data.corpus.rows) - data.test_count
    batch = _BATCH if items >= _FEW_ITEMS else _SMALL_BATCH
    stage = {
        "task": "translate",
        "epochs": int(np.clip(_UPDATES * batch // items, 6, 1_000)),
        "rate": 0.01,
        "fade": 0.5,
    }
    network = {"kind": "gated", "source": source, "target": target, "notation": data.notation}
    return {
        "network": network | {"both_ways": not data.is_one_way},
        "settings": {"hidden": 96},
        "recipes": {"quick": {"batch": batch, "decay": 0.1, "weight_range": 0.1, "stages": [stage]}},
    }
