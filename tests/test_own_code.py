"""A mistake in the user's own class gets one line that names the class and the cause."""

import re
from contextlib import closing

import numpy as np
import pytest
import torch
from gymnasium import spaces

from greenband import UserError
from greenband.envs.signals.own import OwnController
from greenband.envs.signals.views import parallel_env
from greenband.plugins import load_reference
from greenband.policies.eco.loading import load_driver
from greenband.policies.signals.trained import model_maker

NAME = "tests.test_own_code:Mine"


class Mine(torch.nn.Module):
    """Any part at all. It gives what the test has set."""

    space = spaces.Dict({"queue": spaces.Box(0, 9, (2,))})

    def __init__(self, *arguments):
        super().__init__()

    def reset(self, world):
        pass

    def forward(self, *arguments):
        return Mine.answer() if callable(Mine.answer) else Mine.answer

    act = forward


def control():
    with closing(parallel_env("junction", engine="fast")) as view:
        return OwnController(NAME, view.env).act(None)


def step(**settings):
    with closing(parallel_env("junction", engine="fast", **settings)) as view:
        view.reset(seed=0)
        return view.step(dict.fromkeys(view.agents, 0))


def reward():
    return step(reward=NAME)[1]


def observe():
    return step(observation=NAME)[0]


def model():
    return model_maker(NAME, 0)(None, None)({"action_mask": torch.tensor([[1, 0]])})


def drive():
    return load_driver(NAME).act(np.zeros((2, 31), np.float32))


@pytest.fixture
def giving(monkeypatch):
    return lambda answer: monkeypatch.setattr(Mine, "answer", answer, raising=False)


@pytest.mark.parametrize(
    ("use", "answer", "message"),
    [
        (control, 0, "[world, agent] stages of shape (1, 1), but gave shape ()"),
        (control, None, "stages as an array of numbers, but gave None"),
        (control, {"c1r1": 0}, "but gave a dict"),
        (control, [["go"]], "but gave values of type str"),
        (control, [[1], []], "but gave a list"),
        (control, [[0.7]], "whole stages from 0 to 3, but gave 0.7"),
        (control, [[4]], "whole stages from 0 to 3, but gave 4"),
        (control, [[np.nan]], "but gave nan"),
        (reward, -1.0, "rewards of shape (1, 1), but gave shape ()"),
        (reward, [[-np.inf]], "finite [world, agent] rewards, but gave -inf"),
        (observe, {"queues": 0}, "the keys of its space, ['queue'], but gave the keys ['queues']"),
        (observe, {"queue": np.zeros((1, 1, 3))}, "'queue' of shape (1, 1, 2), but gave shape (1, 1, 3)"),
        (observe, {"queue": [[[0, np.nan]]]}, "but gave nan"),
        (model, torch.zeros(1, 2), "two tensors, scores and values, but gave a Tensor"),
        (model, (torch.zeros(1, 2), torch.zeros(1, 1)), "[row] values of shape (1,), but gave shape (1, 1)"),
        (model, (torch.zeros(1, 2).double(), torch.zeros(1)), "as torch.float32, but gave torch.float64"),
        (model, (torch.tensor([[torch.nan, 0]]), torch.zeros(1)), "finite scores, but gave nan"),
    ],
)
def test_a_wrong_answer_is_named(giving, use, answer, message):
    giving(answer)
    with pytest.raises(UserError, match=f"^{NAME} must give .*{re.escape(message)}"):
        use()


def test_right_answers_pass_in_any_type_of_number(giving):
    giving([[2.0]])
    assert control().tolist() == [[2]]
    assert [*reward().values()] == [2]
    giving({"queue": np.ones((1, 1, 2), np.float64)})
    [seen] = observe().values()
    assert (seen["queue"].tolist(), seen["queue"].dtype) == ([1, 1], np.float32)
    giving((torch.tensor([[3, -torch.inf]]), torch.zeros(1)))  # the second stage is forbidden anyway
    assert model()[0][0, 0] == 3


def slip():
    return np.zeros(1).reshape(5)


@pytest.mark.parametrize("use", [control, reward, observe, model, drive])
def test_an_exception_shows_where_it_arose(giving, use):
    giving(slip)
    place = rf"\(test_own_code.py, line {slip.__code__.co_firstlineno + 1}, in slip\)"
    with pytest.raises(UserError, match=rf"^{NAME}\.\w+ failed: ValueError: cannot reshape .* {place}$") as caught:
        use()
    assert isinstance(caught.value.__cause__, ValueError)


def test_a_constructor_is_told_its_arguments(monkeypatch):
    monkeypatch.setattr(Mine, "__init__", lambda self: None)
    with pytest.raises(UserError, match=rf"^{NAME}\(env\) failed: TypeError: .* takes 1 positional argument"):
        control()


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("tests.test_own_code:Mien", "has no 'Mien'; did you mean 'Mine'?"),
        ("broken.py:Class", "name the module without .py"),
        ("broken:Class", "NameError: name 'b' is not defined (beside.py, line 2, in <module>)"),
        ("unparsed:Class", "SyntaxError: invalid syntax (unparsed.py, line 1)"),
        ("absent:Class", "No module named 'absent'"),
    ],
)
def test_a_class_that_cannot_be_loaded(tmp_path, monkeypatch, reference, message):
    for name, text in {"broken": "import beside", "beside": "a = 1\na = b", "unparsed": "class"}.items():
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=f"^cannot load {reference}: .*{re.escape(message)}$"):
        load_reference(reference)
