"""Principal Kernel Selection with scikit-learn: the peer that hilprof's is measured against.

    select_peer.py pca TABLE.csv    variance shares and projections, as JSON
    select_peer.py pks TABLE.csv    time taken and the within-cluster error by k, as JSON

TABLE.csv has a name, duration_ns and then other numbers in each row. Reading it is not timed.
"""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

Array = NDArray[np.float64]


def read_table(path: str) -> Array:
    with open(path, encoding="utf-8") as file:
        columns = range(1, len(file.readline().split(",")))
        return np.loadtxt(file, delimiter=",", usecols=columns)


def principal_components(table: Array) -> tuple[Array, Array]:
    pca = PCA(n_components=0.95, svd_solver="full")
    points = pca.fit_transform(StandardScaler().fit_transform(table))
    return points, pca.explained_variance_ratio_


def run_pca(table: Array) -> dict[str, object]:
    points, shares = principal_components(table)
    return {"shares": shares.tolist(), "points": points.tolist()}


def run_pks(table: Array) -> dict[str, object]:
    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    points, shares = principal_components(table)
    durations = table[:, 0]
    total = durations.sum()
    inertias = {}
    scores = {}
    for k in range(2, 21):
        kmeans = KMeans(n_clusters=k, n_init=1, random_state=0).fit(points)
        projected = 0.0
        for label, centre in enumerate(kmeans.cluster_centers_):
            members = np.flatnonzero(kmeans.labels_ == label)
            offsets = points[members] - centre
            nearest = members[np.einsum("ij,ij->i", offsets, offsets).argmin()]
            projected += len(members) * durations[nearest]
        inertias[k] = float(kmeans.inertia_)
        scores[k] = abs(projected / total - 1)
    return {
        "k": min(k for k, score in scores.items() if score <= 1.05 * min(scores.values())),
        "components": len(shares),
        "inertias": inertias,
        "wall_s": time.perf_counter() - start_s,
        "cpu_s": time.process_time() - start_cpu_s,
    }


if __name__ == "__main__":
    json.dump({"pca": run_pca, "pks": run_pks}[sys.argv[1]](read_table(sys.argv[2])), sys.stdout)
