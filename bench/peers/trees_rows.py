"""Writes made-up rows of 30 columns in two classes, as npy and as Parquet, and 100,000 more to test on."""

import json
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def made_up(rows: int, seed: int):
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, 30), dtype=np.float32)
    logit = x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + np.abs(x[:, 3]) - 0.8 + (x[:, 4] > 0.5) * x[:, 5]
    logit += x[:, 6:20] @ np.linspace(0.6, 0.05, 14, dtype=np.float32)
    return x, (1.5 * logit + random.logistic(size=rows) > 0).astype(np.uint8)


def main(job: dict) -> None:
    x, y = made_up(job["rows"], 1)
    for path, array in zip([job[name] for name in ["path", "labels", "test", "testLabels"]], [x, y, *made_up(100_000, 2)]):
        np.save(path, array)
    if "parquet" in job:
        pq.write_table(pa.table({**{f"x{at}": x[:, at] for at in range(30)}, "target": y}), job["parquet"])


main(json.loads(sys.argv[1]))
