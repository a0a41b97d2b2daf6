import importlib
import sys

import greenband
from greenband import compile_notice, jit
from tests.toy import ToyJob, Walk


class CompilingWalk(Walk):
    def step(self):
        sys.path.append(self.settings.diary)
        assert jit.kernel(importlib.import_module("never_compiled").one)() == 1
        return super().step()


class CompilingJob(ToyJob):
    task = "tests.platform.test_compiling:CompilingWalk"


def test_a_compilation_in_a_worker_is_announced_once_by_the_command(shared_ray, tmp_path, capsys):
    (tmp_path / "never_compiled.py").write_text("def one():\n    return 1\n")
    (tmp_path / "walk.yaml").write_text("job: tests.platform.test_compiling:CompilingJob\n")
    compile_notice.announce.cache_clear()
    greenband.train(tmp_path / "walk.yaml", diary=str(tmp_path), out=tmp_path / "run")
    assert capsys.readouterr().err.count("Compiling kernels") == 1
