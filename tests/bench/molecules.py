"""ESOL and the TU Dortmund collections, as the files that Edgewise takes and as the graphs that GraKeL does."""

from __future__ import annotations

import gzip
import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from harness import DATA

ESOL = DATA / "molecules" / "esol.json.gz"


def archive(name: str) -> Path:
    return DATA / "tu" / f"{name}.zip"


def table(name: str, part: str) -> Any:
    with zipfile.ZipFile(archive(name)) as files:
        text = files.read(f"{name}/{name}_{part}.txt").decode()
    return np.loadtxt(text.splitlines(), dtype=np.int64, delimiter=",")


def for_grakel(name: str) -> list[tuple[dict[int, list[int]], dict[int, int]]]:
    """Each member's neighbour lists and node labels."""
    member_of, labels = table(name, "graph_indicator").tolist(), table(name, "node_labels").tolist()
    members: list[tuple[dict[int, list[int]], dict[int, int]]] = [({}, {}) for _ in range(max(member_of))]
    for node, (member, label) in enumerate(zip(member_of, labels, strict=True), 1):
        members[member - 1][0][node] = []
        members[member - 1][1][node] = label
    for source, target in table(name, "A").tolist():
        members[member_of[source - 1] - 1][0][source].append(target)
    return members


def with_labels_shuffled(name: str) -> bytes:
    labels = np.random.default_rng(0).permutation(table(name, "graph_labels"))
    shuffled = io.BytesIO()
    with zipfile.ZipFile(archive(name)) as files, zipfile.ZipFile(shuffled, "w") as copy:
        for file in files.namelist():
            copy.writestr(file, "\n".join(map(str, labels)) if file.endswith("_graph_labels.txt") else files.read(file))
    return shuffled.getvalue()


def esol_members() -> Any:
    return json.loads(gzip.decompress(ESOL.read_bytes()))["members"]


def esol_labels_shuffled() -> bytes:
    """A table of members that replaces their labels."""
    members = esol_members()
    labels = np.random.default_rng(0).permutation([member["label"] for member in members])
    return ("member,label\n" + "".join(f"{m['id']},{y}\n" for m, y in zip(members, labels, strict=True))).encode()
