"""Everything that imports Ray."""

import os

# Ray reads these as it is imported.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ.setdefault("RAY_ENABLE_AUTO_CONNECT", "0")
