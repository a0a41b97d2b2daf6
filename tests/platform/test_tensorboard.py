from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from greenband.platform.tensorboard import Events
from greenband.runs.trial import Trial


def test_a_step_that_is_reported_twice_loses_nothing(tmp_path):
    events, trial = Events(tmp_path), Trial(0, 0, 0, {"seed": 0})
    for steps, cost in [(10, 5), (20, 4), (20, 3)]:  # a search confirms its finalists without simulating more
        events.add(trial, {"steps": steps, "cost": cost})
    events.close_all()
    assert [event.value for event in EventAccumulator(str(tmp_path / trial.name)).Reload().Scalars("cost")] == [5, 4, 3]
