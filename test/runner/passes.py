"""The networks over which the suite is run: the tests are the same, the surroundings differ."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Pass:
    name: str
    bed: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    hostfile: str = ""


HOSTS = 3
PLAIN = Pass("shm")
PASSES = {each.name: each for each in [
    PLAIN,
    Pass("tcp", "loopback", {"PLAIT_btl": "tcp,self", "PLAIT_btl_tcp_if_include": "lo"}),
    # These hosts share their processors, which none of them can see.
    Pass("hosts", f"hosts:{HOSTS}",
         {"PLAIT_rmaps_base_mapping_policy": "node", "PLAIT_mpi_yield_when_idle": "true"},
         "".join(f"node{number} slots=100\n" for number in range(1, HOSTS + 1))),
]}


def read_passes(text: str) -> list[Pass]:
    try:
        return [PASSES[name] for name in text.split(",")]
    except KeyError as error:
        raise ValueError(f"{error} is none of {', '.join(PASSES)}") from None
