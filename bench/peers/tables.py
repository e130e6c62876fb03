"""Trains one peer at its defaults on a table, and prints its time and its answers for every third row, which is held out."""
import json
import os
import sys
import time

import numpy as np
import pandas as pd

peer, path, task = sys.argv[1:]
threads = int(os.environ["OMP_NUM_THREADS"])
table = pd.read_csv(path, keep_default_na=False, na_values=[""])
x, y = table.iloc[:, :-1].copy(), table.iloc[:, -1]
for name in x:
    if not pd.api.types.is_numeric_dtype(x[name]) and x[name].dropna().astype(str).str.match(r"\d{4}-\d\d-\d\d").all():
        x[name] = (pd.to_datetime(x[name], utc=True, format="ISO8601") - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
texts = [name for name in x if not pd.api.types.is_numeric_dtype(x[name])]
x = x.astype({name: object for name in texts}).fillna({name: "" for name in texts})
is_test = np.arange(len(table)) % 3 == 2
regression = task == "regression"

if peer == "CatBoost":
    from catboost import CatBoostClassifier, CatBoostRegressor

    make = CatBoostRegressor if regression else CatBoostClassifier
    model = make(cat_features=texts, thread_count=threads, verbose=0, allow_writing_files=False)
else:
    from lightgbm import LGBMClassifier, LGBMRegressor

    x = x.astype({name: "category" for name in texts}).set_axis([f"c{at}" for at in range(x.shape[1])], axis=1)
    model = (LGBMRegressor if regression else LGBMClassifier)(n_jobs=threads, verbose=-1)

start = time.perf_counter()
model.fit(x[~is_test], y[~is_test])
seconds = time.perf_counter() - start
if regression:
    answers = {"values": model.predict(x[is_test]).tolist()}
else:
    answers = {"classes": model.classes_.tolist(), "probabilities": model.predict_proba(x[is_test]).tolist()}
print(json.dumps({"seconds": seconds, **answers}))
