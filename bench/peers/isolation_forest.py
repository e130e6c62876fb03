"""The AUC of scikit-learn's IsolationForest on every third row of a table, trained on normal rows and on all rows."""
import json
import sys

import numpy as np
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
is_test = np.arange(len(table)) % 3 == 2
train, test = table[~is_test], table[is_test]


def mean_auc(rows):
    forests = (IsolationForest(random_state=seed).fit(rows[:, :-1]) for seed in range(5))
    return np.mean([roc_auc_score(test[:, -1], -forest.score_samples(test[:, :-1])) for forest in forests])


print(json.dumps([mean_auc(train[train[:, -1] == 0]), mean_auc(train)]))
