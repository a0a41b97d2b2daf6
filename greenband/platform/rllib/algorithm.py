"""What our RLlib algorithms share: sample arrays, turn them into rows, hand those to the LearnerGroup."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import tree
from ray.rllib.algorithms import Algorithm, AlgorithmConfig
from ray.rllib.core import COMPONENT_LEARNER, COMPONENT_RL_MODULE, DEFAULT_MODULE_ID
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.policy.sample_batch import MultiAgentBatch, SampleBatch
from ray.rllib.utils.metrics import ENV_RUNNER_RESULTS, LEARNER_RESULTS, NUM_ENV_STEPS_SAMPLED_LIFETIME

from greenband.envs.batch import BatchEnv
from greenband.platform.rllib.module import CategoricalModule
from greenband.platform.rllib.rollout import Rollout
from greenband.platform.rllib.runner import ColumnarRunner
from greenband.policies.file import PolicyFile

T = TypeVar("T")

LEARNING_CPU_S = "learning_cpu_s"
_PATIENCE_S = 60


class ColumnarConfig(AlgorithmConfig):
    """Set these like any other key, with `update_from_dict`. A subclass names its Learner."""

    def __init__(self, algo_class: type | None = None) -> None:
        super().__init__(algo_class=algo_class)
        self.make_env: Callable[[Sequence[int]], BatchEnv] | None = None  # from a seed for np.random.default_rng
        self.rollout_steps: int | None = None  # None plays one whole episode in every world
        self.updates_per_iteration = 1  # each on a fresh rollout from every runner
        self.total_updates = 100  # schedules run over these,
        self.budget_s: float | None = None  # or over this much CPU time
        self.torch_threads = 1
        self.policy_job = ""  # these two head the policy file
        self.policy_description: dict[str, Any] = {}
        self.env_runner_cls: Any = ColumnarRunner
        self.num_env_runners = 0
        self.create_local_env_runner = False  # RLlib still makes one where there is no remote runner
        self._dont_auto_sync_env_runner_states = True
        self.add_default_connectors_to_learner_pipeline = False
        self.log_gradients = False

    def for_job(self, settings: Any, make_model: Callable[..., Any]) -> Self:
        """Take the run's runners, GPU and seed, and a function from the observation and action spaces to a model."""
        self.rl_module(model_config={"make_model": make_model})
        self.env_runners(num_env_runners=settings.runners)
        self.learners(num_gpus_per_learner=settings.gpus or 0)
        return self.debugging(seed=settings.seed)

    def get_default_rl_module_spec(self) -> RLModuleSpec:
        return RLModuleSpec(module_class=CategoricalModule)


class ColumnarAlgorithm(Algorithm):
    """A subclass gives `get_default_config`, and `training_rows` or an `update` of its own."""

    # RLlib declares these as optional, for set-ups other than ours.
    config: Any
    env_runner_group: Any
    learner_group: Any
    metrics: Any

    @staticmethod
    def training_rows(runner: ColumnarRunner, rollout: Rollout) -> dict[str, Any]:
        """The columns, each [row, ...], that the Learner's loss reads. This runs where the rollout was sampled."""
        raise NotImplementedError

    def training_step(self) -> None:
        started_s, started_cpu_s, agent_steps = time.perf_counter(), time.process_time(), 0
        config, earlier_cpu_s = self.config, self.metrics.peek(LEARNING_CPU_S, default=0.0)
        for update in range(config.updates_per_iteration):
            done = self.iteration * config.updates_per_iteration + update
            if config.budget_s:
                done = config.total_updates * (earlier_cpu_s + time.process_time() - started_cpu_s) / config.budget_s
            agent_steps += self.update(done + 1)
        for figures in self.env_runner_group.foreach_env_runner(lambda runner: runner.get_metrics()):
            self.metrics.log_dict(figures, key=ENV_RUNNER_RESULTS, reduce="mean")
        self.metrics.log_value((ENV_RUNNER_RESULTS, NUM_ENV_STEPS_SAMPLED_LIFETIME), agent_steps, reduce="lifetime_sum")
        self.metrics.log_value((ENV_RUNNER_RESULTS, "steps_per_s"), agent_steps / (time.perf_counter() - started_s))
        self.metrics.log_value(LEARNING_CPU_S, time.process_time() - started_cpu_s, reduce="lifetime_sum")

    def update(self, number: float) -> int:
        """Sample and learn once, and return the agent steps sampled. `number` counts from 1 to `total_updates`."""
        training_rows = self.training_rows

        def sample(runner: ColumnarRunner) -> tuple[dict[str, Any], int]:
            rollout = runner.sample()
            return training_rows(runner, rollout) if rollout.rows else {}, runner.agent_steps

        samples = self._on_runners(sample)
        if parts := [rows for rows, _ in samples if rows]:
            self._learn(parts, number)
        return sum(steps for _, steps in samples)

    def write_policy(self, path: Path) -> None:
        """Save the current policy in the form that runs without Ray."""
        weights = self._module_state()[COMPONENT_RL_MODULE][DEFAULT_MODULE_ID]
        named = {name.removeprefix("model."): np.array(array) for name, array in weights.items()}
        PolicyFile(self.config.policy_job, self.config.policy_description, named).save(path)

    def _on_runners(self, work: Callable[[Any], T]) -> list[T]:
        # The weights travel with the request, so a restored or restarted runner never samples with stale ones.
        state = self._module_state()

        def sample(runner: ColumnarRunner) -> T:
            runner.set_state(state)
            return work(runner)

        for _ in range(_PATIENCE_S):
            if samples := self.env_runner_group.foreach_env_runner(sample):
                return samples
            time.sleep(1)  # every runner has died, and Ray is starting them again
            self.restore_env_runners(self.env_runner_group)
        raise RuntimeError("no runner returns samples; their errors are in the log above")

    def _learn(self, parts: list[dict[str, Any]], updates: float) -> None:
        rows = tree.map_structure(lambda *columns: np.concatenate(columns), *parts) if parts[1:] else parts[0]
        count = len(tree.flatten(rows)[0])
        results = self.learner_group.update(
            batch=MultiAgentBatch({DEFAULT_MODULE_ID: SampleBatch(rows)}, count),
            timesteps={NUM_ENV_STEPS_SAMPLED_LIFETIME: updates},  # so schedules count updates
            num_epochs=self.config.num_epochs,
            minibatch_size=min(self.config.minibatch_size or count, count),
        )
        self.metrics.aggregate(results, key=LEARNER_RESULTS)

    def _module_state(self) -> dict[str, Any]:
        return self.learner_group.get_state(components=f"{COMPONENT_LEARNER}/{COMPONENT_RL_MODULE}")[COMPONENT_LEARNER]
