"""The check on the setting `engine`."""

from greenband.errors import UserError
from greenband.plugins import is_reference, load_reference
from greenband.runs.validation import unknown


def check_engine(name: str | None) -> None:
    from greenband.sim.engines import ENGINES

    if is_reference(name):
        load_reference(str(name))
    elif name not in (None, *ENGINES):
        raise UserError(unknown("engine", str(name), ENGINES))
