"""Trains LightGBM on rows in memory, and prints its times and its answers for the test rows as JSON."""

import json
import resource
import sys
import time

import lightgbm
import numpy as np


def read_table(job: dict):
    import pandas as pd

    table = pd.read_csv(job["path"], keep_default_na=False, na_values=[""], low_memory=False)
    y = table.pop("target").to_numpy()
    for name in table.select_dtypes(exclude="number"):
        dates = pd.to_datetime(table[name], format="ISO8601", errors="coerce")
        is_date = dates.notna().sum() == table[name].notna().sum()
        table[name] = (dates - pd.Timestamp(0)).dt.total_seconds() if is_date else table[name].astype("category")
    is_test = np.arange(len(y)) % 3 == 2
    return table[~is_test], y[~is_test], table[is_test]


def read_libsvm(job: dict):
    from sklearn.datasets import load_svmlight_files

    x, y, test, _ = load_svmlight_files([job["path"], job["test"]])
    return x, y, test


def read_arrays(job: dict):
    return np.load(job["path"]), np.load(job["labels"]), np.load(job["test"])


def read_parquet(job: dict):
    import pandas as pd

    table = pd.read_parquet(job["path"])
    return table, table.pop("target").to_numpy(), np.load(job["test"])


def median_seconds(work, runs: int):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return float(np.median(times[len(times) // 3 :])), result


def main(job: dict) -> None:
    x, y, test = {"table": read_table, "libsvm": read_libsvm, "arrays": read_arrays, "parquet": read_parquet}[job["kind"]](job)
    settings = {"objective": "regression", "num_threads": job["threads"], "verbose": -1}
    if job["task"] == "classification":
        classes = np.unique(y)
        y = np.searchsorted(classes, y).astype(np.float32)
        settings |= {"objective": "binary"} if len(classes) == 2 else {"objective": "multiclass", "num_class": len(classes)}
    # Its defaults are 100 rounds, 31 leaves and a rate of 0.1.
    seconds, model = median_seconds(lambda: lightgbm.train(settings, lightgbm.Dataset(x, y)), job["runs"])
    batch, answers = median_seconds(lambda: model.predict(test, num_threads=job["threads"]), job["runs"])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"seconds": seconds, "batch": batch, "megabytes": megabytes, "answers": answers.ravel().tolist()}))


main(json.loads(sys.argv[1]))
