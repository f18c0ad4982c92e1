"""Training time of GIN on molecules beside PyTorch Geometric."""

from __future__ import annotations

import importlib

from harness import Edgewise, Race, row, timed
from molecules import ESOL, esol_members


@row
def members_gin() -> None:
    epochs = 40
    with Edgewise() as service:
        service.upload("g", ESOL)
        seconds, result = timed(lambda: service.run("g", "graph_regression", method="gin", epochs=epochs, limit=1))
    race = Race(f"GIN with edge features, 4 layers of 64, batches of 32, {epochs} epochs", "esol", seconds, 10)
    members = esol_members()
    race.peers["PyTorch Geometric"], theirs = importlib.import_module("pyg_members").measure(members, epochs)
    ours = result["summary"]["rmse"]["test"]
    assert ours < theirs + 0.1, f"RMSE {ours} beside {theirs}"
    race.report()
