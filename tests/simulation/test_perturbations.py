import numpy as np
import pytest

import causal_core as cc

CHAIN = [("A", "B", 1.0), ("B", "C", 1.0)]


@pytest.mark.parametrize(("kind", "link"), [("hard", 0), ("soft", 0.71)])
def test_an_experiment_moves_its_target_and_what_follows_and_only_a_hard_one_cuts_the_link(kind, link):
    frame = cc.simulate(CHAIN, perturb=["B"], perturbation=kind, rows=4000, rows_per_target=4000).frame
    controls, pushed = (frame[frame["perturbed"] == label][["A", "B", "C"]] for label in ("control", "B"))
    assert np.allclose(pushed.mean() - controls.mean(), [0, -2 * 2**0.5, -2 * 2**0.5], atol=0.15)
    assert pushed["A"].corr(pushed["B"]) == pytest.approx(link, abs=0.05)


@pytest.mark.parametrize("settings", [{}, {"mechanism": "discrete"}, {"standardise": True, "measurement_error": 0.2}])
def test_one_more_experiment_leaves_the_earlier_rows_as_they_were(settings):
    plain, two, three = (cc.simulate(rows=50, targets=count, side_effects=0.3, **settings) for count in (0, 2, 3))
    assert three.frame[:250].equals(two.frame)
    assert np.allclose(two.frame[:50][plain.variables], plain.frame)
    assert cc.simulate(**three.origin["scenario"]).frame.equals(three.frame)
    assert three.types["perturbed"] == "perturbed"


@pytest.mark.parametrize(("settings", "message"), [({"targets": 4}, "only 3"), ({"perturb": ["D"]}, 'perturb "D"')])
def test_targets_that_are_not_there_are_refused(settings, message):
    with pytest.raises(cc.InputError, match=message):
        cc.simulate(CHAIN, **settings)
