"""Where trials keep their checkpoints."""

import secrets
from pathlib import Path

import pyarrow
import ray
from pyarrow.fs import FileSystem
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from greenband.errors import UserError
from greenband.platform.trainable import COUNTS
from greenband.runs.folder import RunFolder


def storage_root(run: RunFolder, storage: str | None) -> str:
    return f"{storage.rstrip('/')}/{run.facts['id']}" if storage else (run.path / "checkpoints").as_posix()


def find_checkpoint(root: str, checkpoint: str | None) -> str | None:
    """A trial whose checkpoint is gone, or lies in storage that the run no longer uses, starts again."""
    if checkpoint is None:
        return None
    files, folder = _open(root)
    return f"{root}/{checkpoint}" if files.get_file_info(f"{folder}/{checkpoint}/{COUNTS}").is_file else None


def _open(root: str) -> tuple[FileSystem, str]:
    return FileSystem.from_uri(root if "://" in root else Path(root))


def require_shared(root: str) -> None:
    """Refuse storage that some node cannot see, which would otherwise fail every trial at its first checkpoint."""
    marker = f".shared-{secrets.token_hex(4)}"
    try:
        files, folder = _open(root)
        files.create_dir(folder)
        files.open_output_stream(f"{folder}/{marker}").close()
    except (OSError, pyarrow.ArrowException) as error:
        raise UserError(f"cannot write to the storage {root}: {error}") from None
    here = ray.get_runtime_context().get_node_id()
    others = [node for node in ray.nodes() if node["Alive"] and node["NodeID"] != here and "CPU" in node["Resources"]]
    look = ray.remote(num_cpus=0)(lambda: files.get_file_info(f"{folder}/{marker}").is_file)
    places = [NodeAffinitySchedulingStrategy(node["NodeID"], soft=True) for node in others]
    seen = ray.get([look.options(scheduling_strategy=place).remote() for place in places])
    files.delete_file(f"{folder}/{marker}")
    if not all(seen):
        host = others[seen.index(False)]["NodeManagerHostname"]
        raise UserError(f"the node {host} cannot see {root}; give storage= a shared folder or a cloud URI")
