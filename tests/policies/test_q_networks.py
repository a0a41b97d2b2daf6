import itertools

import numpy as np
import pytest
import torch
from torch.nn.functional import layer_norm

from greenband.envs.signals.settings import SignalSettings
from greenband.errors import UserError
from greenband.evaluation.signals import score
from greenband.policies.file import PolicyFile, load_policy
from greenband.policies.signals.loading import load_controller
from greenband.policies.signals.q.emarlin import EMarlin
from greenband.policies.signals.q.encoders import Transformer
from greenband.policies.signals.q.network import Layout
from greenband.policies.signals.q.settings import Parts
from greenband.scenarios.load import load_scenario
from greenband.scenarios.street_grid import write_plain_grid
from tests.learners import stir, write_untrained

IN_A_ROW = Layout({"counts": [4]}, 3, [[1, -1], [0, 2], [1, -1]])
ALL_PARTS = [
    Parts(encoder=encoder, messages=messages, weights=weights, history=5, hidden=8, embedding=6)
    for encoder, messages, weights in itertools.product(
        ("mlp", "lstm", "transformer"), (False, True), ("per-junction", "shared")
    )
]
for_all_parts = pytest.mark.parametrize("parts", ALL_PARTS, ids=lambda p: f"{p.encoder}-{p.messages}-{p.weights}")


def slices_of(network, steps=8, padding=0):
    seen = 5 * torch.rand(2, network.lead + steps, 3, 4, generator=torch.Generator().manual_seed(1))
    real = (torch.arange(seen.shape[1]) >= padding).expand(2, -1)
    return {"seen": seen, "real": real, "action_mask": torch.ones(2, steps, 3, 3)}


@for_all_parts
@pytest.mark.parametrize("padding", [2, 6])
def test_padding_never_changes_an_output(parts, padding):
    network = stir(EMarlin(IN_A_ROW, parts))
    slices = slices_of(network, padding=padding)
    garbled = slices | {"seen": slices["seen"].masked_fill(~slices["real"][..., None, None], 999.0)}
    kept = slice(max(padding - network.lead, 0), None)
    assert torch.equal(network.unroll(slices)[:, kept], network.unroll(garbled)[:, kept])


@for_all_parts
def test_acting_step_by_step_gives_the_values_that_are_trained(parts):
    network = stir(EMarlin(IN_A_ROW, parts))
    slices, acted = slices_of(network, padding=2), []
    memory = {"history": torch.rand(2, 3, network.memory_size)}  # of an earlier episode
    for time, seen in enumerate(slices["seen"][:, 2:].unbind(1)):
        observation = {"counts": seen, "action_mask": torch.ones(2, 3, 3)}
        values, memory = network(observation, torch.full((2, 3), time == 0), memory)
        acted.append(values)
    assert torch.allclose(torch.stack(acted, 1)[:, -6:], network.unroll(slices)[:, -6:], atol=1e-5)


def test_the_transformer_is_plain_attention_over_a_reversed_and_padded_history():
    encoder = stir(Transformer(1, Parts(history=5, embedding=6, heads=2)))
    steps = torch.randn(3, 6)
    got = encoder(steps[None, None], torch.ones(1, 1, 3, 1), torch.zeros(1, 1, encoder.memory_size), 3)[0][0, 0, -1]

    history, real = torch.cat([steps.flip(0), torch.zeros(2, 6)]) + encoder.positions, torch.arange(5) < 3
    queries = encoder.query(layer_norm(history[:1], (6,))).view(2, 6)
    heads = torch.nn.functional.scaled_dot_product_attention(queries, history, history, real[None], scale=1.0)
    newest = steps[-1:] + encoder.attended(heads.view(1, 12))
    newest = newest + encoder.down(encoder.up(layer_norm(newest, (6,))).relu())
    assert torch.allclose(got, (newest + encoder.pooled(history[real].mean(0, keepdim=True)))[0], atol=1e-5)


@for_all_parts
def test_only_neighbours_are_heard_and_no_gradient_crosses(parts):
    network = stir(EMarlin(IN_A_ROW, parts))
    slices = slices_of(network)
    seen = slices["seen"].requires_grad_()
    values = network.unroll(slices)
    values[:, :, 1].sum().backward()
    assert seen.grad.abs().sum((0, 1, 3)).bool().tolist() == [False, True, False]
    if parts.weights == "per-junction":
        assert not any(weight.grad[[0, 2]].any() for weight in network.parameters())

    def moved(**others):
        changed = seen.detach() + torch.tensor([3.0, 0, 0])[:, None]
        difference = network.unroll(slices | others | {"seen": changed}) - network.unroll(slices | others)
        return difference.abs().sum((0, 1, 3)).bool().tolist()

    assert moved() == [True, parts.messages, False]
    assert moved(delivered=torch.zeros(2, 8, 3, 2)) == [True, False, False]


@pytest.fixture(scope="module")
def grids(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grids")
    return [load_scenario(write_plain_grid(folder, columns, 1, 400, 200)) for columns in (2, 3)]


def delays_s(scenario, policy, seeds, **settings):
    return [run[2].delay_s for run in score(scenario, [str(policy)], seeds, SignalSettings(**settings), "fast")]


def test_a_seed_gives_the_same_delay_alone_and_in_a_batch_with_every_fault(grids, tmp_path):
    policy = write_untrained(tmp_path / "policy", grids[1], encoder="transformer", messages=True)
    faults = {"dead_detectors": 0.2, "detector_noise": 0.2, "lost_messages": 0.5}
    together = delays_s(grids[1], policy, range(3), **faults)
    assert together[2:] == delays_s(grids[1], policy, [2], **faults)
    assert together != delays_s(grids[1], policy, range(3), **faults | {"lost_messages": 0})


def test_only_shared_weights_run_on_other_lights(grids, tmp_path):
    own = write_untrained(tmp_path / "own", grids[0], messages=True)
    with pytest.raises(UserError, match="other lights"):
        delays_s(grids[1], own, [0])
    for trained, other in itertools.permutations(grids):
        shared = write_untrained(tmp_path / "shared", trained, messages=True, weights="shared")
        assert np.isfinite(delays_s(other, shared, [0], lost_messages=0.1)).all()
    with pytest.raises(UserError, match="more lanes or stages"):
        delays_s(load_scenario("junction"), shared, [0])


def test_a_policy_decides_no_more_often_than_in_training_nor_than_it_is_allowed(grids, tmp_path):
    policy = write_untrained(tmp_path / "policy", grids[0], decision_s=5)
    for allowed_s, used_s in ((1, 5), (10, 10)):
        _, settings = load_controller(policy, SignalSettings(decision_s=allowed_s))
        assert (settings.decision_s, settings.observation) == (used_s, "lanes")


@pytest.mark.parametrize("damage", [{"network": {"hidden": 3}}, {"inputs": None}, {"decision_s": 0}, {"kind": "new"}])
def test_a_damaged_description_is_a_clear_error(grids, tmp_path, damage):
    policy = load_policy(write_untrained(tmp_path / "policy", grids[0]), "signals")
    PolicyFile("signals", policy.description | damage, policy.weights).save(tmp_path / "policy")
    with pytest.raises(UserError):
        delays_s(grids[0], tmp_path / "policy", [0])
