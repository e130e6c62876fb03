"""Times GridSearchCV on a CSV whose last column is the label, and prints the result as JSON."""

import json
import sys
import time

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

job = json.loads(sys.argv[1])
table = np.loadtxt(job["path"], delimiter=",", skiprows=1)
grid = {"svc__C": job["C"], "svc__gamma": job["gamma"]}
search = GridSearchCV(make_pipeline(MinMaxScaler(), SVC()), grid, cv=5, n_jobs=job["threads"])
start = time.perf_counter()
search.fit(table[:, :-1], table[:, -1])
print(json.dumps({"seconds": time.perf_counter() - start, "accuracy": search.best_score_}))
