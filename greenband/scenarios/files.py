"""A scenario's files, copied into memory with every output removed.

SUMO only ever sees this copy, in a scratch folder. So nothing is written beside the user's files, odd characters in
their paths do no harm, and a scenario reaches another machine inside the object that describes it.
"""

import os
import re
import tempfile
import xml.etree.ElementTree as ET
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from greenband.errors import UserError
from greenband.scenarios.tools import run_tool
from greenband.scenarios.xml_files import read_bytes, read_tree

_DROPPED_SECTIONS = {"output", "report", "gui_only", "traci_server"}
_DROPPED_OPTIONS = re.compile(r"seed|random|.*[.-]output|device\.\w+\.file|pedestrian\.jupedsim\.(wkt|py)")
_FILE_OPTIONS = {"net-file", "route-files", "additional-files", "weight-files", "load-state"}
_READS_ITS_FILE = {"rerouter", "variableSpeedSign", "calibrator"}
_OUTPUT_PARAMETER = re.compile(r"file|device\.\w+\.file")
_NOWHERE = "NUL"  # SUMO's name for a discarded output, on every system


@dataclass
class ScenarioFiles:
    options: dict[str, str] = field(default_factory=dict)  # SUMO's, by long name; files go by their names in `contents`
    contents: dict[str, bytes] = field(default_factory=dict, repr=False)

    def names(self, option: str) -> list[str]:
        """The files that an option such as `route-files` lists."""
        return [name for name in self.options.get(option, "").split(",") if name]

    def write(self, folder: Path) -> Path:
        """Write the scenario into a folder, and return its configuration file."""
        for name, content in self.contents.items():
            (folder / name).write_bytes(content)
        root = ET.Element("configuration")
        for option, value in self.options.items():
            ET.SubElement(root, option, value=value)
        ET.ElementTree(root).write(folder / "scenario.sumocfg", encoding="utf-8")
        return folder / "scenario.sumocfg"

    def without_switches(self, lights: Container[str], folder: Path) -> list[str]:
        """Name the additional files, with copies in a subfolder for any that switch these lights by time of day."""
        names = self.names("additional-files")
        for number, name in enumerate(names):
            if b"<wautJunction" in self.contents[name]:
                root = ET.fromstring(self.contents[name])
                root[:] = [each for each in root if each.tag != "wautJunction" or each.get("junctionID") not in lights]
                ET.ElementTree(root).write(folder / name, encoding="utf-8")
                names[number] = f"{folder.name}/{name}"
        return names

    def _add(self, path: Path, content: bytes) -> str:
        name = re.sub(r"[^A-Za-z0-9_.-]", "_", path.stem if path.suffix.lower() == ".gz" else path.name)
        while name.lower() in map(str.lower, self.contents):
            name = f"_{name}"
        self.contents[name] = content
        return name

    def _add_without_outputs(self, path: Path) -> str:
        return self._add(path, ET.tostring(self._without_outputs(path), encoding="utf-8"))

    def _without_outputs(self, path: Path, parents: tuple[Path, ...] = ()) -> ET.Element:
        """A file's tree, with the files that it includes written into it."""
        if path.resolve() in parents:
            raise UserError(f"{path} includes itself")
        root, parents = read_tree(path), (*parents, path.resolve())
        for element in root.iter():
            for key in {"file", "dest", "output", "edgesFile"}.intersection(element.attrib):
                named = path.parent / element.attrib[key]
                is_input = key == "edgesFile" or (key == "file" and element.tag in _READS_ITS_FILE)
                element.set(key, self._add(named, read_bytes(named)) if is_input else _NOWHERE)
            if element.tag == "param" and _OUTPUT_PARAMETER.fullmatch(element.get("key", "")):
                element.set("value", _NOWHERE)
        for element in [each for each in root.iter() if each.find("include") is not None]:
            element[:] = [
                part
                for child in element
                for part in (self._included(child, path, parents) if child.tag == "include" else [child])
            ]
        return root

    def _included(self, include: ET.Element, path: Path, parents: tuple[Path, ...]) -> list[ET.Element]:
        root = self._without_outputs(path.parent / include.get("href", ""), parents)
        return [root] if "id" in root.attrib else list(root)  # a file may hold a single bare element


def collect_files(path: Path, routes: Sequence[Path] = ()) -> ScenarioFiles:
    """Gather a `.sumocfg` and all that it names, or a bare network. `routes` replace the configuration's."""
    is_network = ".net.xml" in path.name.lower() or read_tree(path).tag == "net"
    options = {} if is_network else _read_options(path)
    listed = {option: _paths(options.pop(option), path.parent) for option in sorted(_FILE_OPTIONS & set(options))}
    if is_network:
        listed["net-file"] = [path]
    if routes:
        listed["route-files"] = list(routes)
    if not listed.get("net-file"):
        raise UserError(f"{path} names no network (net-file)")
    files = ScenarioFiles(options | {"xml-validation": "never", "xml-validation.routes": "never"})
    for option, paths in listed.items():
        plain = option not in {"route-files", "additional-files"}
        names = [files._add(each, read_bytes(each)) if plain else files._add_without_outputs(each) for each in paths]
        files.options[option] = ",".join(names)
    return files


def _read_options(config: Path) -> dict[str, str]:
    """Have SUMO restate the configuration, which resolves short names and sorts the options into sections."""
    root = read_tree(config)
    if not root.tag.lower().endswith("configuration"):
        raise UserError(f"{config} is neither a SUMO configuration (.sumocfg) nor a network (.net.xml)")
    for section in root.findall("gui_only"):  # it may hold options that only some builds of sumo-gui know
        root.remove(section)
    with tempfile.TemporaryDirectory() as scratch:
        ET.ElementTree(root).write(Path(scratch, "given.sumocfg"), encoding="utf-8")
        run_tool("sumo", "-c", "given.sumocfg", "--save-configuration", "restated.sumocfg", folder=Path(scratch))
        sections = read_tree(Path(scratch, "restated.sumocfg"))
    return {
        option.tag: option.attrib["value"]
        for section in sections
        for option in section
        if section.tag not in _DROPPED_SECTIONS and not _DROPPED_OPTIONS.fullmatch(option.tag)
    }


def _paths(value: str, folder: Path) -> list[Path]:
    """SUMO writes a space as %20, and has escaped the % once more in restating the configuration."""
    return [
        folder / os.path.expandvars(unquote(unquote(name))).strip().replace("\\", "/")
        for name in value.split(",")
        if name.strip()
    ]
