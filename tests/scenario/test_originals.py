"""Comparing a scenario with the built-in one that it came from."""

from raamsim.scenario.jsonfile import built_in, differences, is_for_another_test, question_still_holds


def test_the_fields_and_settings_that_were_changed_are_named():
    original = built_in("translation-generalise")
    assert differences(original) == set()
    assert differences(original.with_settings({"hidden": 20})) == {"settings", "hidden"}
    assert differences(original.changed(corpus_edited=True)) == {"corpus", "corpus_edited"}


def test_a_question_outlasts_another_seed_but_not_another_size():
    original = built_in("translation-generalise")
    smaller = original.with_settings({"hidden": 20})
    assert question_still_holds(original.with_settings({"seed": 9, "split_seed": 9}))
    assert not question_still_holds(smaller)
    assert question_still_holds(smaller.changed(question="Are 20 units enough?"))


def test_a_scenario_of_ones_own_has_no_original_to_fall_short_of():
    own = built_in("translation-generalise").changed(name="mine").with_settings({"test_share": 0.2})
    assert own.lesson and not is_for_another_test(own)
    assert question_still_holds(own)
    assert not question_still_holds(own.changed(corpus_edited=True))
