"""A run's results and contents as plain lists, dicts and arrays, for Python and for JSON."""

from typing import Any

import numpy as np

from raamsim.analysis.answers import answer_texts, predictions
from raamsim.analysis.scores import baseline, breakdown, outcome, scores, scores_by_tag
from raamsim.engine.layers import Floats
from raamsim.errors import UserError
from raamsim.models.common.network import Network, Query
from raamsim.models.common.specs import Route
from raamsim.models.registry import measure, network_names
from raamsim.runs.snapshot import Snapshot
from raamsim.tasks.next_word import NextWordTask
from raamsim.tasks.scores import share

Report = dict[str, Any]  # The results of one run.
Record = dict[str, Any]  # One row of a table.


def report(snapshot: Snapshot) -> Report:
    """Return a run's scores and measurements, as `train --json` prints them."""
    scenario, position, network = snapshot.scenario, snapshot.position, snapshot.network
    measurements = measure(network, scenario.corpus)
    results: Report = {
        "scenario": scenario.name,
        "recipe": scenario.recipe,
        "seed": scenario.settings.seed,
        "split_seed": scenario.settings.split_seed,
        "epochs": position.epoch,
        "presentations": position.presentations,
        "seconds": position.seconds,
        "steps": position.steps,
        "scores": scores(network),
        "baseline": baseline(network),
        "breakdown": breakdown(network),
        "paper": scenario.comparable_paper_scores,
        "notices": snapshot.split_notices,
        "outdated": snapshot.outdated,
        "measurements": measurements,
    }
    if "type" in network.dataset.tags:
        results["by_type"] = scores_by_tag(network, "type")
    if scenario.kind.low_error is not None:
        for point in snapshot.history:
            if point.error is not None and point.error <= scenario.kind.low_error:
                measurements["presentations_to_low_error"] = point.presentations
                break
    if position.met_goal:
        measurements["presentations_to_learn"] = position.presentations
    return results


def items(network: Network, route: Route) -> list[Record]:
    """Return a record for each row of the corpus. A row that lacks the route's input or answer has no `output`."""
    dataset = network.dataset
    task, marked = network.task(route), outcome(network, route)
    places = {row: at for at, row in enumerate(marked.rows.tolist())}
    lengths, depths = dataset.facts.lengths(task.item_column), dataset.facts.depths(task.item_column)
    records = []
    for row, cells in enumerate(dataset.corpus.rows):
        own = dict(zip(dataset.corpus.headings, cells, strict=True))
        own |= {column: dataset.text(column, row) for column in dataset.structures if dataset.filled[column][row]}
        added: Record = {
            "length": lengths[row],
            "depth": depths[row],
            "held_out": bool(dataset.held_out[row]),
            "unseen": bool(task.unseen[row]),
            "output": None,
            "right": None,
        }
        if (at := places.get(row)) is not None:
            added["output"] = network.language(route.target).show(marked.outputs[at])
            added["right"] = bool(marked.right[at]) if task.has_verdicts else None
            if marked.probabilities is not None:
                added["probability"] = float(marked.probabilities[at])
            if task.item_column != route.source:
                # The output is the guess after these words, which is not always the last word's.
                language, given = network.language(route.source), marked.inputs[at]
                rest = dataset.structures[task.item_column][row][len(given) :]
                own |= {route.source: language.show(given), route.target: language.show(rest[:1])}
        records.append(own | {_free_name(name, own): value for name, value in added.items()})
    return records


def _free_name(name: str, taken: Record) -> str:
    """Add underscores to a name until it differs from those of the user's own columns."""
    while name in taken:
        name += "_"
    return name


def weights(network: Network) -> dict[str, Floats]:
    arrays = {}
    for layer in network.layout.layers:
        arrays[layer.name] = network.weights.matrix(layer).copy()
        arrays[f"{layer.name} bias"] = network.weights.bias(layer).copy()
    return arrays


def curves(snapshot: Snapshot) -> list[Record]:
    stages = snapshot.network.recipe.stages
    names = list(dict.fromkeys(name for point in snapshot.history for name in point.scores))
    records = []
    for point in snapshot.history:
        record: Record = {
            "epoch": point.epoch,
            "stage": stages[point.stage].name,
            "presentations": point.presentations,
            "error": point.error,
        }
        records.append(record | {name: share(point.scores[name]) if name in point.scores else None for name in names})
    return records


def answers(network: Network, texts: list[str], route: str | None) -> list[str]:
    return answer_texts(network, _queries(network, texts, route))


def prediction(network: Network, text: str) -> dict[str, float]:
    """Return each next word's probability after a text, the likeliest first."""
    if not isinstance(network.main_task, NextWordTask):
        choices = " or ".join(f'network="{name}"' for name in network_names(NextWordTask))
        raise UserError(f"This network doesn't predict the next word. Make one with {choices}.")
    query = network.query(text)
    [chances] = predictions(network, [query.structure]).tolist()
    words = network.language(query.route.target).vocabulary.words
    return dict(sorted(zip(words, chances, strict=True), key=lambda pair: -pair[1]))


def representations(network: Network, texts: list[str], route: str | None) -> Floats:
    """Return the representations of some texts, shaped (texts, hidden units)."""
    queries = _queries(network, texts, route)
    columns = list(dict.fromkeys(query.route.source for query in queries))
    columns = columns or [(network.route(route) if route else network.routes[0]).source]
    if len({network.space(column) for column in columns}) > 1:
        raise UserError("These lie on different hidden units, so they make no one matrix. Name a route.")
    matrix = np.zeros((len(queries), network.space(columns[0]).size), np.float32)
    for column in columns:
        places = [at for at, query in enumerate(queries) if query.route.source == column]
        if places:
            matrix[places] = network.encode(column, [queries[at].structure for at in places])
    return matrix


def _queries(network: Network, texts: list[str], route: str | None) -> list[Query]:
    if route:
        network.route(route)  # Refuses an unknown route here, so that the message doesn't blame an item.
    queries = []
    for number, text in enumerate(texts, 1):
        try:
            queries.append(network.query(text, route))
        except UserError as error:
            raise UserError(f"Item {number}: {error}") from None
    return queries


def word_vectors(network: Network, port: str | None) -> dict[str, Floats]:
    columns = network.encoded_columns
    column = next((column for column in columns if port in (None, column, network.spec.port_name(column))), None)
    if column is None:
        ports = ", ".join(dict.fromkeys(map(network.spec.port_name, columns)))
        raise UserError(f'There is no port "{port}" that takes words in. Those that do are: {ports}.')
    return dict(zip(network.language(column).vocabulary.words, network.word_vectors(column), strict=True))


def number_text(value: float) -> str:
    """Write a number with enough digits for a table, and no more."""
    if float(value).is_integer() or abs(value) >= 1000:
        return f"{value:,.0f}"
    if abs(value) >= 10:
        return f"{value:.1f}"
    return f"{value:.2f}" if abs(value) >= 0.005 else f"{value:.1g}"


def share_text(value: float) -> str:
    """Write a share as a percentage, without rounding it to 100% or to 0%."""
    percent = min(max(100 * value, 0.1), 99.9) if 0 < value < 1 else 100 * value
    return f"{percent:.1f}".removesuffix(".0") + "%"
