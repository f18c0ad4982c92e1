"""Quality of graph_classification and graph_regression on the usual benchmark collections."""

from __future__ import annotations

import molecules
from harness import Edgewise, report_figure, row

SURVEY = "(as listed by Gao, Wolf and Hirn 2019)"

# For each collection: repeats of the 10 folds, the target for WL, and what is published for WL and for graphlets.
COLLECTIONS = {
    "MUTAG": (10, 82, "82.05 (Shervashidze et al. 2011)", "81.39"),
    "NCI1": (1, 84, "82.19 (Shervashidze et al. 2011)", "62.28"),
    "PROTEINS": (1, 73, f"72.92 {SURVEY}", "71.67"),
    "IMDB-BINARY": (1, 71, f"71.60 {SURVEY}", "65.87"),
}


def accuracy(service: Edgewise, **params: object) -> tuple[float, float, str]:
    """The accuracy and the majority baseline in percent, and the first as it is printed."""
    summary = service.run("g", "graph_classification", limit=0, **params)["summary"]
    percent = 100 * summary["accuracy"]
    return percent, 100 * summary["majority_baseline"], f"{percent:.1f} ± {100 * summary['accuracy_std']:.1f}"


@row
def graph_kernel_accuracy() -> None:
    for name, (repeats, target, wl, graphlet) in COLLECTIONS.items():
        with Edgewise() as service:
            service.upload("g", molecules.archive(name))
            percent, _, shown = accuracy(service, repeats=repeats)
            report_figure("Graph classification with no parameters", name, shown, wl, str(target), percent >= target)
            percent, _, shown = accuracy(service, method="svm", repeats=repeats)
            report_figure("WL kernel accuracy", name, shown, wl, str(target), percent >= target)
            percent, majority, shown = accuracy(service, kernel="graphlet", connected=False, repeats=repeats)
            report_figure(
                "Graphlet kernel accuracy, connected=false",
                name,
                shown,
                f"{graphlet} {SURVEY}",
                f"above the majority's {majority:.1f}",
                percent > majority,
            )


@row
def shuffled_graph_labels() -> None:
    """A leak of test labels into the choices or the fit would show as accuracy above chance."""
    with Edgewise() as service:
        service.upload("g", molecules.with_labels_shuffled("IMDB-BINARY"))
        percent, chance, shown = accuracy(service)
    report_figure(
        "WL kernel, labels shuffled",
        "IMDB-BINARY",
        shown,
        f"chance {chance:.1f}",
        "within 5",
        abs(percent - chance) < 5,
    )


@row
def molecule_high_effort() -> None:
    with Edgewise() as service:
        service.upload("g", molecules.ESOL)
        rmse = service.run("g", "graph_regression", effort="high", limit=0)["summary"]["rmse"]["test"]
    report_figure("Graph regression, `effort=high`, RMSE", "esol", f"{rmse:.3f}", "", "0.62", rmse <= 0.62)


@row
def molecule_regression() -> None:
    with Edgewise() as service:
        service.upload("g", molecules.ESOL)
        summary = service.run("g", "graph_regression", limit=0)["summary"]
        rmse, beside = summary["rmse"]["test"], f"the mean {summary['baseline']['rmse']:.2f}"
        report_figure("Graph regression with no parameters, RMSE", "esol", f"{rmse:.3f}", beside, "0.62", rmse <= 0.62)
        service.ask("POST", "/v1/graphs/g/members", molecules.esol_labels_shuffled())
        r2 = service.run("g", "graph_regression", limit=0)["summary"]["r2"]["test"]
        report_figure("Graph regression, labels shuffled, R²", "esol", f"{r2:.3f}", "chance 0", "below 0.03", r2 < 0.03)
