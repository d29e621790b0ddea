import numpy as np
import pytest
from helpers import tables
from looking import drawn_texts, layout_problems
from PySide6.QtWidgets import QApplication
from reference import logistic

from raamsim.data.codes import most_alike
from raamsim.importing.corpora import import_file
from raamsim.importing.options import Options
from raamsim.runs.run import Run
from raamsim.runs.runfile import Notebook, Saved
from raamsim.scenario.new import architectures, new_scenario

NUMBERS = {"one": "uno", "two": "dos", "three": "tres", "four": "cuatro"}
PAIRS = [((a, b, c), (c, b, a)) for a in NUMBERS for b in NUMBERS for c in NUMBERS]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Three numbers, translated and reversed."""
    path = tmp_path_factory.mktemp("gated") / "numbers.tsv"
    lines = [f"{' '.join(given)}\t{' '.join(NUMBERS[word] for word in wanted)}" for given, wanted in PAIRS]
    path.write_text("\n".join(["english\tspanish", *lines]))
    data = import_file(path, Options("pairs", has_header=True, is_one_way=True))
    gated = next(architecture for architecture in architectures() if architecture.name == "gated")
    trained = Run.of(new_scenario("numbers", "pairs", data, 0.1, architecture=gated))
    trained.train()
    return trained


@pytest.fixture
def workspace(run, window, user):
    opened = window.tabs.add(Saved(run.snapshot, Notebook()))
    row = int(run.network.epoch_rows(0)[9])
    opened.document.point_at_row("english", row)
    return opened


def plain_turn(layers, unit, state):
    """Cho's equations in float64. `layers` are the codes, the gates and the proposal, each with its bias last."""
    codes, gates, proposal = layers
    code = codes[:, unit] + codes[:, -1]
    reset, update = np.split(logistic(gates @ [*code, *state, 1]), 2)
    return (1 - update) * state + update * np.tanh(proposal @ [*code, *(reset * state), 1])


def test_it_computes_chos_equations(run):
    network, layers = run.network, tables(run.network.weights)
    given, wanted = network.words_of("english"), network.words_of("spanish")
    state = np.zeros(network.settings.hidden)
    for word in ("four", "one", "two"):
        state = plain_turn(layers[:3], given.index(word), state)
    np.testing.assert_allclose(run.encode("four one two"), (state + 1) / 2, atol=1e-4)
    unit = len(wanted) - 1
    for pop in network.follow(network.query("four one two")).pops():
        state = plain_turn(layers[3:6], unit, state)
        powers = np.exp(layers[6] @ [*state, 1])
        np.testing.assert_allclose(pop.output[: len(wanted)], powers / powers.sum(), atol=1e-4)
        unit = int(powers.argmax())
    assert unit == len(wanted) - 1 and run.scores()["train.translate"] == (58, 58)


def test_its_output_reads_in_order_and_a_cycle_shows_the_gates(run, workspace):
    view, wanted = workspace.view, run.ask(workspace.document.current_text).split()
    words = sorted(
        (text for text in drawn_texts(view) if text.text in NUMBERS.values()), key=lambda text: text.rect.x()
    )
    assert [word.text for word in words] == wanted and len(set(wanted)) > 1
    workspace.document.show_step(4)
    cycle = workspace.show_view("step")
    assert {"update gate", "reset gate", wanted[0]} <= {text.text for text in drawn_texts(cycle)}
    before, inner = cycle.step.whole.values, cycle.step.inner
    mixed = before + inner["update"] * ((inner["proposal"] + 1) / 2 - before)
    np.testing.assert_allclose(cycle.step.pattern.values, mixed, atol=1e-5)


def test_a_raam_with_the_same_split_trains_beside_it(run, workspace):
    view = workspace.show_view("beside")
    workspace.comparison_bar.train_button.click()
    view.comparing.wait()
    QApplication.processEvents()
    raam, gated = (one.document.network for one in view.respondents)
    assert raam.spec.kind == "raam" and gated.spec == run.network.spec
    assert np.array_equal(raam.dataset.held_out, run.network.dataset.held_out)
    assert layout_problems(view) == []


def test_huge_word_vectors_have_finite_distances():
    """An older run may have been saved just before it diverged."""
    vectors = np.array([[0, 0], [3e30, 4e30], [0, 1e30]], np.float32)
    assert most_alike(vectors, 0) == [(2, pytest.approx(1e30)), (1, pytest.approx(5e30))]
