"""The PyTorch and scikit-learn peers. Takes DEVICE WARM_UPS RUNS, and then CASE ROWS VECTORS COUNT for each case.

ROWS is a folder of Parquet files, and VECTORS a file of raw float32 unit vectors. For each case that it can run, it prints
the case, the library, the median seconds, and numbers to compare answers with.

PyTorch starts from the same float32 rows on the device as we do, and its products are float16 on a GPU.
"""
from __future__ import annotations

import statistics
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Callable, Iterator, TypeVar

import pyarrow.parquet as pq

try:
    import numpy as np
    import torch
except ImportError as error:
    NO_TORCH = str(error)
else:
    NO_TORCH = "" if sys.argv[1] == "cpu" or torch.cuda.is_available() else "PyTorch finds no GPU"

T = TypeVar("T")
Result = tuple[float, list[float]]

DEVICE, WARM_UPS, RUNS = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
# The most elements in one matrix of products, and the rows of a cluster that are compared in one step.
PRODUCTS = 1 << 30 if DEVICE == "cuda" else 1 << 24
PAIR_ROWS = 4096
# As in InertiaCase.
SEEDS = 5


def timed(work: Callable[[], T]) -> tuple[float, T]:
    seconds = []
    for _ in range(WARM_UPS + RUNS):
        start = now()
        answer = work()
        seconds.append(now() - start)
    return statistics.median(seconds[WARM_UPS:]), answer


def now() -> float:
    if DEVICE == "cuda" and not NO_TORCH:
        torch.cuda.synchronize()
    return time.perf_counter()


def files_in(folder: str) -> list[Path]:
    return sorted(Path(folder).rglob("*.parquet"))


def read(file: Path) -> np.ndarray:
    column = pq.ParquetFile(file).read(columns=["embedding"]).column(0)
    return np.concatenate([chunk.flatten().to_numpy() for chunk in column.chunks]).reshape(len(column), -1)


@lru_cache(maxsize=1)
def resident(folder: str) -> torch.Tensor:
    with ThreadPoolExecutor(16) as pool:
        return torch.cat(list(pool.map(lambda file: torch.from_numpy(read(file)).to(DEVICE), files_in(folder))))


def load(folder: str, vectors: str) -> tuple[torch.Tensor, torch.Tensor]:
    if NO_TORCH:
        raise ImportError(NO_TORCH)
    rows = resident(folder)
    return rows, low(torch.from_numpy(np.fromfile(vectors, "<f4").reshape(-1, rows.shape[1])).to(DEVICE))


def low(values: torch.Tensor) -> torch.Tensor:
    return values.half() if DEVICE == "cuda" else values


def unit(rows: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.normalize(rows, dim=1)


def chunks(rows: torch.Tensor, others: torch.Tensor) -> Iterator[tuple[int, torch.Tensor]]:
    """Tensor cores are fastest with a multiple of 256 rows."""
    step = max(256, PRODUCTS // len(others) // 256 * 256)
    return ((start, rows[start:start + step]) for start in range(0, len(rows), step))


def nearest(units: torch.Tensor, centroids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    best = [(chunk @ centroids.T).max(dim=1) for _, chunk in chunks(units, centroids)]
    return torch.cat([part.values for part in best]), torch.cat([part.indices for part in best])


def assign(folder: str, vectors: str, _: int) -> Result:
    rows, centroids = load(folder, vectors)
    seconds, (cosines, _labels) = timed(lambda: nearest(low(unit(rows)), centroids))
    return seconds, [1 - cosines.double().mean().item()]


def kmeans(folder: str, vectors: str, rounds: int) -> Result:
    rows, start = load(folder, vectors)

    def fit() -> tuple[torch.Tensor, torch.Tensor]:
        exact = unit(rows)
        units, centroids = low(exact), start
        for _ in range(rounds):
            labels = nearest(units, centroids)[1]
            sums = torch.zeros(start.shape, device=DEVICE).index_add_(0, labels, exact)
            centroids = torch.where(sums.any(dim=1, keepdim=True), low(unit(sums)), centroids)
        return sums, labels

    seconds, (sums, labels) = timed(fit)
    # As we report it: the squared distances to the clusters' new means, for each row.
    counts = labels.bincount(minlength=len(start)).clamp(min=1)
    return seconds, [1 - (sums.double().square().sum(dim=1) / counts).sum().item() / len(rows)]


def pairs(folder: str, vectors: str, _: int) -> Result:
    rows, centroids = load(folder, vectors)
    later = torch.ones(PAIR_ROWS, PAIR_ROWS, dtype=torch.bool, device=DEVICE).triu()

    def score() -> tuple[torch.Tensor, float]:
        units = low(unit(rows))
        cosines, labels = nearest(units, centroids)
        order = cosines.argsort()
        ranked = units[order[labels[order].argsort(stable=True)]]
        ends = list(accumulate(labels.bincount().tolist()))
        scores, partners = torch.empty_like(cosines), torch.empty_like(labels)
        began = now()
        for first, end in zip([0] + ends, ends):
            for start in range(first, end, PAIR_ROWS):
                stop = min(end, start + PAIR_ROWS)
                # Tensor cores want a multiple of 8 columns. Those that this adds are masked as later rows.
                earlier = ranked[first:start + (stop - start + 7) // 8 * 8]
                products = ranked[start:stop] @ earlier.T
                corner = products[:, start - first:]
                corner.masked_fill_(later[:corner.shape[0], :corner.shape[1]], 0)
                torch.max(products, dim=1, out=(scores[start:stop], partners[start:stop]))
        return scores, now() - began

    seconds, (scores, pairs_alone) = timed(score)
    return seconds, [scores.double().mean().item(), pairs_alone]


def search(folder: str, vectors: str, top: int) -> Result:
    rows, queries = load(folder, vectors)

    def find() -> tuple[torch.Tensor, torch.Tensor]:
        scores, numbers = [], []
        for start, chunk in chunks(rows, queries):
            best = (queries @ low(unit(chunk)).T).topk(min(top, len(chunk)), dim=1, sorted=False)
            scores.append(best.values)
            numbers.append(best.indices + start)
        best = torch.cat(scores, dim=1).topk(min(top, len(rows)), dim=1)
        return best.values, torch.cat(numbers, dim=1).gather(1, best.indices)

    seconds, (scores, numbers) = timed(find)
    return seconds, numbers[:, 0].tolist() + scores[:, -1].tolist()


def inertia(folder: str, _: str, clusters: int) -> Result:
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    units = normalize(np.concatenate([read(file) for file in files_in(folder)]))
    seconds, model = timed(lambda: KMeans(clusters, random_state=0).fit(units))
    models = [model] + [KMeans(clusters, random_state=seed).fit(units) for seed in range(1, SEEDS)]
    return seconds, np.concatenate([each.cluster_centers_ for each in models]).ravel().tolist()


CASES = {
    "assign": ("PyTorch", assign),
    "kmeans": ("PyTorch", kmeans),
    "pairs": ("PyTorch", pairs),
    "search": ("PyTorch", search),
    "inertia": ("scikit-learn", inertia),
}

for at in range(4, len(sys.argv), 4):
    name, rows_folder, vectors_file, count = sys.argv[at:at + 4]
    library, case = CASES[name]
    try:
        median, values = case(rows_folder, vectors_file, int(count))
        print(name, library, median, *values)
    except ImportError as missing:
        print(f"No peer for {name}: {missing}", file=sys.stderr)
    except Exception:
        traceback.print_exc()
