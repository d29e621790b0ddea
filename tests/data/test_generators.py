from collections import Counter

from raamsim.scenario.opening import built_in


def test_the_categories():
    network = built_in("categories").build()
    assert len(network.dataset) == 272
    assert (network.input.size, network.hidden.size, network.output.size) == (25, 40, 2)
    assert len(built_in("categories-abstraction").table().rows) == 112
    held = [network.dataset.text("question", row) for row in network.dataset.held_out.nonzero()[0]]
    assert held == [f"robin has {feature}" for feature in ("wings", "gills", "bark", "petals")]


def test_the_kinship_questions():
    scenario = built_in("kinship")
    rows, network = scenario.table().rows, scenario.build()
    base = Counter(kind for _, _, kind, form in rows if form == "base")
    assert base == {"whois": 80, "kinrel": 80, "agerel": 48, "gender": 24, "true": 208, "false": 288}
    assert (network.input.size, network.hidden.size, network.output.size) == (40, 80, 38)
    answers = {question: answer for question, answer, *_ in rows}
    assert len(answers) == len(rows)
    for question, answer in {
        "whois motherof mA2": "fA0",
        "kinrel fB2 fB3": "motherof",
        "agerel fA3 fA2": "youngerthan",
        "wifeof mA5 fA5": "true",
        "kinrel fA2 fatherof fA3": "wifeof",
        "fA2 husbandof mA2": "false",
    }.items():
        assert answers[question] == answer


def test_no_statement_marked_false_is_true_in_either_word_order():
    scenario = built_in("kinship")
    true = {words for f in scenario.corpus.facts() for words in (tuple(f), (f.relation, f.other, f.subject))}
    false = {tuple(question.split()) for question, answer, *_ in scenario.table().rows if answer == "false"}
    assert len(false) > 2000 and not true & false


def test_each_kinrel_question_has_its_synonym():
    rows = built_in("kinship-synonyms").table().rows
    asked = [{(q.split(" ", 1)[1], a) for q, a, *_ in rows if q.startswith(word)} for word in ("kinrel", "relation")]
    assert asked[0] == asked[1] != set()
