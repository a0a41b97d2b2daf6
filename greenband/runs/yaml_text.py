"""YAML as settings need it: no octal, base-60 or yes/no surprises, which would corrupt the ids of lights and stops."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from greenband.errors import UserError


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": r"null|~|",
    "bool": r"true|True|false|False",
    "int": r"-?(0|[1-9]\d*)",
    "float": r"-?(0|[1-9]\d*|(?=\.\d))(\.\d+)?(e[-+]?\d+)?",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def read_mapping(path: Path) -> dict[str, Any]:
    try:
        content = _parse(path.read_bytes(), str(path))
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path} should hold settings, one 'key: value' on each line")
    return content


def parse_assignment(text: str) -> tuple[str, Any]:
    """Read `key=value` from the command line. Anything but a word, a number, a list or a mapping stays text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise UserError(f"'{text}' is not a setting; write key=value")
    return key, _parse(value, text) if re.fullmatch(r"[\[{].*[\]}]|-?[\w.][\w.+-]*", value) else value


def to_yaml(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


class _Dumper(yaml.SafeDumper):
    """Quotes the text that `_Loader` would take for a number."""

    yaml_implicit_resolvers = _Loader.yaml_implicit_resolvers


def _parse(text: str | bytes, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark and isinstance(text, bytes) else ""
        raise UserError(f"{source}{line}: {error.problem}") from None
    except yaml.YAMLError:
        raise UserError(f"{source} is not UTF-8 text") from None
