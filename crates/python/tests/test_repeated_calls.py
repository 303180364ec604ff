"""What one call plans is kept for the next, and must never serve a different one."""

import numpy as np

import bispec

SIGNALS = np.random.default_rng(0).normal(size=(300, 1, 1024))


def test_calls_in_turn_do_not_take_each_others_plans(tmp_path):
    x = SIGNALS[0, 0]
    recipe = tmp_path / "mine.toml"

    def by_file(kind):
        recipe.write_text(f'[[features]]\nkind = "{kind}"\n')
        return bispec.extract(x, 256, recipe)

    calls = [
        lambda: bispec.extract(x, 256),
        lambda: bispec.extract(x, 200),
        lambda: bispec.extract(x, 256, "paper-entire"),
        lambda: by_file("time"),
        lambda: by_file("wavelet"),
    ]
    first = [call().tobytes() for call in calls]
    assert len(set(first)) == len(calls)
    for index in np.random.default_rng(0).integers(len(calls), size=40):
        assert calls[index]().tobytes() == first[index]


def test_each_of_many_epochs_has_the_features_that_it_has_alone():
    together = bispec.extract(SIGNALS, 256)
    for epoch in (0, 1, 150, 299):
        np.testing.assert_array_equal(together[epoch], bispec.extract(SIGNALS[epoch, 0], 256))
