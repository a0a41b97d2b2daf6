"""Sharing a cluster's cores and GPUs among trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from greenband.errors import UserError
from greenband.runs.settings import Settings


@dataclass(frozen=True)
class Share:
    """What each trial gets."""

    concurrent: int
    cpus: int
    gpus: int
    runners: int

    @property
    def bundles(self) -> list[dict[str, float]]:
        return [{"CPU": self.cpus, "GPU": self.gpus}, *[{"CPU": 1.0}] * self.runners]

    def __str__(self) -> str:
        return f"{self.cpus + self.runners} CPU" + (f" and {self.gpus} GPU" if self.gpus else "")


def share_out(settings: Settings, trials: int, nodes: Sequence[Mapping[str, float]], offer_gpus: bool) -> Share:
    """Run as many trials at a time as the bounds allow, and give each an equal part of the cores."""
    cores = [int(node.get("CPU", 0)) for node in nodes]
    present = {"cpus": sum(cores), "gpus": int(sum(node.get("GPU", 0) for node in nodes))}
    cpus = settings.cpus if "cpus" in settings.model_fields_set else present["cpus"]
    runners = max(settings.space["runners"].examples) if "runners" in settings.space else settings.runners
    concurrent = max(1, min(trials, settings.max_concurrent or trials, cpus // (1 + runners)))
    gpus = settings.gpus
    if gpus is None:  # unasked, they are used only where no trial would have to wait for one
        gpus = concurrent if offer_gpus and present["gpus"] >= concurrent else 0
    if settings.wait_s is None:
        for name, wanted in {"cpus": max(cpus, 1 + runners), "gpus": gpus}.items():
            if wanted > present[name]:
                raise UserError(
                    f"this run asks for {wanted} {name[:3].upper()} and Ray has {present[name]}; "
                    "ask for less or, if the cluster can grow, give it time with wait_s="
                )
    concurrent = min(concurrent, gpus or concurrent)
    hosts = [count for count, node in zip(cores, nodes, strict=True) if not gpus or node.get("GPU")]
    each = max(1, cpus // concurrent - runners)
    must_fit = concurrent if settings.wait_s is None else 1  # a cluster that grows adds nodes for the rest
    while hosts and each > 1 and sum(count // each for count in hosts) < must_fit:  # a trial's cores are on one node
        each -= 1
    return Share(concurrent, each, min(gpus, 1), runners)
