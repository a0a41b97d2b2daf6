"""The largest scenario that we take. Each limit lies well above a whole city's model."""

from greenband.errors import UserError

MAX_FILE_BYTES = 500_000_000  # after unzipping
MAX_LANES = 1_000_000  # those inside junctions included
MAX_LIGHTS = 5_000
MAX_VEHICLES = 2_000_000
MAX_DURATION_S = 7 * 24 * 3600


def check_limit(amount: float, limit: int, what: str) -> None:
    if amount > limit:
        raise UserError(f"the scenario has more than {limit:,} {what}, which is the limit")
