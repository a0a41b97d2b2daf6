"""The jobs' built-in scenarios and controllers, each with a line. `list` reads them here, and so imports no job."""

from greenband.policies.signals.table import CONTROLLERS as _LIGHT_TABLE
from greenband.scenarios.builtin import BUILTIN_SCENARIOS
from greenband.scenarios.transit.folder import BUILT_IN as CITIES

NETWORKS = {name: (write.__doc__ or "").partition("\n")[0] for name, write in BUILTIN_SCENARIOS.items()}
APPROACHES = {"eco-600": "600 generated approaches for eco-driving; the 120 held out are judged"}
CITY_SETS = {"cities": "a new city, limits and alpha for each seed, to judge a bus route policy"}
SCENARIOS = NETWORKS | APPROACHES | CITIES | CITY_SETS

LIGHT_CONTROLLERS = {name: builtin.summary for name, builtin in _LIGHT_TABLE.items()}
DRIVERS = {
    "idm": "human drivers, with no vehicle equipped",
    "glosa": "equipped vehicles glide to the back of the queue as it moves off",
}
ROUTE_BUILDERS = {"random-routes": "bus routes from random shortest paths: a policy's control"}
CONTROLLERS = LIGHT_CONTROLLERS | DRIVERS | ROUTE_BUILDERS
