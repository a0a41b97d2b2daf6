"""The manual's Python examples run, and its links lead somewhere."""

import importlib
import re
import shutil
import sys
from pathlib import Path

import pytest

import greenband

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path, monkeypatch, request):
    shutil.copytree(ROOT / "tests/fixtures/signals", tmp_path / "runs/junction")
    monkeypatch.chdir(tmp_path)
    for code in examples(page):
        if "greenband.serve(" in code:
            request.getfixturevalue("shared_ray")
            request.addfinalizer(importlib.import_module("ray.serve").shutdown)
        exec(compile(code, page.name, "exec"), {"__name__": "example"})


def test_the_classes_of_the_extending_page_train_and_evaluate(tmp_path, monkeypatch, shared_ray):
    (tmp_path / "mine.py").write_text("\n".join(examples(ROOT / "docs/extending.md")), encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    from greenband.jobs.signals import SignalsJob, SignalsSettings
    from greenband.platform.training import Training

    kept = {"observation": "mine:WithClock", "model": "mine:Linear"}
    own = kept | {"reward": "mine:SquaredQueues", "algorithm": "mine:cautious"}
    settings = SignalsSettings(scenario="junction", engine="fast", steps=4000, validations=1, validation_seeds=1, **own)
    task = Training(SignalsJob(settings))
    while task.step()["progress"] < 1:
        pass
    task.write(tmp_path)
    task.close()
    controllers = "mine:LongestQueue", tmp_path / "policy.safetensors"
    rows = greenband.evaluate("junction", *controllers, engine="fast", seeds=1, **kept).rows
    assert [row["arrived"] > 1000 for row in rows] == [True, True]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), f"{target}#{anchor}"
