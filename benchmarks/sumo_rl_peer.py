"""Greenband beside sumo-rl on libsumo: stepping one world, and training with stock RLlib PPO.

usage: python benchmarks/sumo_rl_peer.py SCENARIO.sumocfg     (needs `pip install sumo-rl`)
"""

import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import sumo
from signal_learning import learning_cpu_s

import greenband
from greenband.envs.signals.views import parallel_env
from greenband.scenarios.load import load_scenario

DECISION_S, YELLOW_S, MIN_GREEN_S = 5, 3, 7  # sumo-rl's default interval, and timing=resco
HIDDEN, MINIBATCH = 64, 1024  # our defaults; one epoch, too, where RLlib's own thirty would slow the peer
PEER_BATCH_S, PEER_ITERATIONS, OUR_HOURS = 5400, 2, 400
PEER_FILES = ("net-file", "route-files")


def peer_env(config: Path) -> Any:
    os.environ |= {"SUMO_HOME": sumo.SUMO_HOME, "LIBSUMO_AS_TRACI": "1"}
    from sumo_rl import SumoEnvironment

    scenario = load_scenario(config)
    net, routes = ([str(config.parent / name) for name in scenario.files.names(kind)] for kind in PEER_FILES)
    times = {"begin_time": int(scenario.begin_s), "num_seconds": int(scenario.end_s - scenario.begin_s)}
    timing = {"delta_time": DECISION_S, "yellow_time": YELLOW_S, "min_green": MIN_GREEN_S}
    quiet = {"add_system_info": False, "add_per_agent_info": False, "sumo_warnings": False}
    return SumoEnvironment(net[0], ",".join(routes), **times, **timing, **quiet, additional_sumo_cmd="--no-step-log")


def peer_stepping_s(config: Path) -> float:
    """CPU time of an episode in which every light goes through its stages in turn."""
    env = peer_env(config)
    env.reset(seed=0)
    started_s, step, done = time.process_time(), 0, False
    while not done:
        actions = {name: step // 4 % env.action_spaces(name).n for name in env.ts_ids}
        step, done = step + 1, env.step(actions)[2]["__all__"]
    return time.process_time() - started_s


def our_stepping_s(config: Path) -> float:
    env = parallel_env(config, timing="resco", decision_s=DECISION_S)
    counts = dict(zip(env.possible_agents, map(len, env.env.machine.stages), strict=True))
    for _ in range(2):  # the first loads the kernels
        env.reset(seed=0)
        started_s, step = time.process_time(), 0
        while env.agents:
            env.step({name: step // 4 % count for name, count in counts.items()})
            step += 1
    return time.process_time() - started_s


def peer_hours_per_cpu_s(config: Path) -> float:
    from gymnasium import spaces
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.env.multi_agent_env import MultiAgentEnv

    from greenband.platform.embedded import embedded_ray

    class Padded(MultiAgentEnv):
        """Equal spaces let all lights share one policy, which is RLlib's fastest way."""

        def __init__(self, _: Any = None) -> None:
            super().__init__()
            self.env = peer_env(config)
            self.agents = self.possible_agents = list(self.env.ts_ids)
            self.counts = {name: self.env.action_spaces(name).n for name in self.agents}
            self.width = max(self.env.observation_spaces(name).shape[0] for name in self.agents)
            self.observation_spaces = dict.fromkeys(self.agents, spaces.Box(0, 1, (self.width,)))
            self.action_spaces = dict.fromkeys(self.agents, spaces.Discrete(max(self.counts.values())))

        def reset(self, *, seed: Any = None, options: Any = None) -> Any:
            return self.padded(self.env.reset()), {}

        def step(self, actions: Any) -> Any:
            seen, rewards, done, _ = self.env.step({name: a % self.counts[name] for name, a in actions.items()})
            return self.padded(seen), rewards, {"__all__": False}, {"__all__": done["__all__"]}, {}

        def padded(self, seen: Any) -> Any:
            return {name: np.pad(row, (0, self.width - len(row))) for name, row in seen.items()}

    with embedded_ray(1):
        algorithm = (
            PPOConfig()
            .environment(Padded, disable_env_checking=True)
            .env_runners(num_env_runners=0)
            .multi_agent(policies={"all"}, policy_mapping_fn=lambda *_, **__: "all")
            .rl_module(model_config={"fcnet_hiddens": [HIDDEN, HIDDEN]})
            .training(train_batch_size_per_learner=PEER_BATCH_S // DECISION_S, minibatch_size=MINIBATCH, num_epochs=1)
            .build_algo()
        )
        algorithm.train()
        started_s = time.process_time()
        for _ in range(PEER_ITERATIONS):
            algorithm.train()
        return PEER_ITERATIONS * PEER_BATCH_S / 3600 / (time.process_time() - started_s)


def our_hours_per_cpu_s(config: Path) -> float:
    steps = OUR_HOURS * 3600 // DECISION_S * len(load_scenario(config).lights)
    settings = {"timing": "resco", "decision_s": DECISION_S, "validations": 1, "validation_seeds": 1, "seeds": 1}
    with tempfile.TemporaryDirectory() as folder:
        greenband.train("signals", scenario=config, out=Path(folder, "run"), steps=steps, cpus=1, **settings)
        return OUR_HOURS / learning_cpu_s(Path(folder))


def alone(measure: Any, config: Path) -> float:
    """libsumo holds one simulation per process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, config).result()


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    source = Path(sys.argv[1]).resolve()
    peer, ours = alone(peer_stepping_s, source), alone(our_stepping_s, source)
    print(f"CPU s for an episode: sumo-rl {peer:.2f}, PettingZoo view {ours:.3f}: {peer / ours:.1f} times", flush=True)
    peer, ours = alone(peer_hours_per_cpu_s, source), alone(our_hours_per_cpu_s, source)
    print(f"Simulated hours per CPU s of training: sumo-rl {peer:.3f}, Greenband {ours:.2f}: {ours / peer:.0f} times")
