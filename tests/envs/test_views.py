import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from greenband.envs.signals.views import gym_env, parallel_env

pytestmark = pytest.mark.filterwarnings("ignore:.*Box observation space m..imum value")


def test_the_pettingzoo_view_passes_its_checks():
    parallel_api_test(parallel_env("corridor", decision_s=30), num_cycles=300)
    parallel_seed_test(lambda: parallel_env("corridor"), num_cycles=50)


def test_the_gymnasium_view_passes_its_checks():
    check_env(gym_env("corridor"), skip_render_check=True)


@pytest.mark.parametrize("engine", ["fast", "sumo"])
def test_an_episode_runs_to_the_end_of_the_scenario(engine):
    view = parallel_env("junction", engine, decision_s=60)
    kept, _ = view.reset(seed=3)
    steps = 0
    while view.agents:
        actions = {name: steps % view.action_space(name).n for name in view.agents}
        observations, _, terminations, truncations, _ = view.step(actions)
        assert all(view.observation_space(name).contains(seen) for name, seen in observations.items())
        steps += 1
    assert view.state_space.contains(view.state())
    view.close()
    assert steps == -((view.env.scenario.begin_s - view.env.scenario.end_s) // 60)
    assert all(truncations.values()) and not any(terminations.values())
    assert all(seen["junction"][0] == 0 for seen in kept.values()), "later steps overwrote the first observation"
