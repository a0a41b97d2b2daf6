"""Check that a wheel holds every file of the package, and works away from the checkout. `make wheel` runs this."""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent

with zipfile.ZipFile(sys.argv[1]) as wheel, tempfile.TemporaryDirectory() as folder:
    sources = (file for file in (CHECKOUT / "greenband").rglob("*") if file.is_file())
    wanted = {file.relative_to(CHECKOUT).as_posix() for file in sources if "__pycache__" not in file.parts}
    assert wanted <= set(wheel.namelist()), f"the wheel lacks {sorted(wanted - set(wheel.namelist()))}"
    wheel.extractall(Path(folder, "installed"))

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(Path(folder, "installed"))}
        return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=environment, text=True)

    assert "installed" in Path(python("-c", "import greenband; print(greenband.__file__)")).parts
    listed = python("-m", "greenband", "list").split()
    assert all(file.stem in listed for file in (CHECKOUT / "greenband/tune_configs").glob("*.yaml"))
    python("-m", "greenband", "evaluate", "junction", "plan", "seeds=1", "--out", "run")
    assert "junction" in Path(folder, "run", "report.html").read_text(encoding="utf-8")
print("The wheel works.")
