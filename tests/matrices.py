"""One check over many cases: `pytest` runs a selection that covers them, and `pytest --all` runs the rest too."""

import pytest

from raamsim.gui.kinds.registry import views_for
from raamsim.scenario.jsonfile import built_in


def case(*values, is_selected, id=None):
    return pytest.param(*values, marks=[] if is_selected else [pytest.mark.rest], id=id)


def selecting(selected, values):
    """Every one of the values, as a case."""
    assert set(selected) <= set(values)
    return [case(value, is_selected=value in selected) for value in values]


def sparing(spared, values):
    """Every one of the values, as a case. The selection has all but those that are spared."""
    return [case(value, is_selected=value not in spared) for value in values]


def crossed(values, conditions):
    """Every value under every condition. The selection has each value once, and takes the conditions in turn."""
    assert len(values) >= len(conditions)
    return [
        case(value, condition, is_selected=condition == conditions[at % len(conditions)])
        for at, value in enumerate(values)
        for condition in conditions
    ]


def views_of(names, scenario_named=built_in):
    """Every view of every scenario, as cases of a name and some keys. The selection has each view once."""
    keys = {name: list(views_for(scenario_named(name))) for name in names}
    dealt = {name: [] for name in names}
    for key in dict.fromkeys(key for name in names for key in keys[name]):
        having_it = [name for name in names if key in keys[name]]
        dealt[min(having_it, key=lambda name: len(dealt[name]))].append(key)
    cases = []
    for name in names:
        others = [key for key in keys[name] if key not in dealt[name]]
        cases.append(case(name, dealt[name], is_selected=True, id=name))
        cases.append(case(name, others, is_selected=False, id=f"{name}-rest"))
    return cases
