import numpy as np

import raamsim
from raamsim.scenario import catalogue


def test_a_new_decoder_can_be_coupled_to_a_space_of_another_size():
    content = catalogue.built_in("translation-coupled")
    content["network"]["ports"][1]["hidden"] = 24
    content["network"]["routes"] = [{"name": "across", "source": "english", "target": "spanish", "via": "decoder"}]
    run = raamsim.load(content, "quick")
    before = run.network.weights.matrix(run.network.decoders["across"]).copy()
    run.train(2)
    assert not np.array_equal(before, run.network.weights.matrix(run.network.decoders["across"]))
