"""Which names and files make up a city, and how large it may be. This module is quick to import."""

import re
from pathlib import Path

from greenband.errors import UserError

MOST_STOPS = 3000  # every table is stops x stops
MOST_ROUTES = 2000
MOST_ROUTE_STOPS = 500

BUILT_IN = {
    "city": "a generated city of 50 stops, for bus routes; city-N has N stops, and city-N-SEED is another such city",
}
GENERATED = re.compile(r"city(?:-([0-9]{1,9})(?:-([0-9]{1,9}))?)?")

# A file's role is the last of these words in its name.
_ROLES = re.compile(
    r".*(?:(?P<times>travel[ _-]?times?)|(?P<demand>demand)|(?P<coords>coord)"
    r"|(?P<links>link|edge)|(?P<nodes>node|stop))",
    re.IGNORECASE,
)


def files_by_role(folder: Path) -> dict[str, list[Path]]:
    roles: dict[str, list[Path]] = {}
    for file in sorted(folder.glob("[!.~]*")):
        if file.suffix.lower() in (".txt", ".csv", ".tsv") and (match := _ROLES.match(file.stem)):
            roles.setdefault(str(match.lastgroup), []).append(file)
    return roles


def city_files(folder: Path) -> dict[str, Path]:
    """Either nodes, links and demand, or times, demand and perhaps coords."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder; a city is a folder of tables or matrices, or the built-in `city`")
    roles = files_by_role(folder)
    if "nodes" in roles and "times" in roles:  # beside a table of nodes, travel times are a table of links
        roles.setdefault("links", roles["times"])
    wanted = (
        ("times", "demand", "coords") if "times" in roles and "links" not in roles else ("nodes", "links", "demand")
    )
    for role in wanted:
        if role not in roles and role != "coords":
            raise UserError(
                f"{folder} has no {role} file; a city has .csv or .txt files named for nodes, links and demand,"
                " or for TravelTimes, Demand and Coords"
            )
        if len(roles.get(role, ())) > 1:
            raise UserError(f"{folder} has several {role} files: {', '.join(file.name for file in roles[role])}")
    return {role: roles[role][0] for role in wanted if role in roles}
