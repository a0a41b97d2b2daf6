from pathlib import Path

from greenband.jobs.signals import SignalsJob, SignalsSettings


def test_a_controller_that_gridlocks_loses_to_a_slower_one_that_does_not():
    runs = {"quick": [(50, False), (70, True)], "steady": [(70, False), (72, False)]}
    job = SignalsJob(SignalsSettings(scenario="junction"))
    job.score = lambda names, seeds: ({"delay_s": delay_s, "gridlock": locked} for delay_s, locked in runs[names[0]])
    assert [job.cost(Path(name), [0, 1]) for name in runs] == [130, 71]
