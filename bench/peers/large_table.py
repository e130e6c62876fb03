"""Default LightGBM on LIBSVM text: its test accuracy and its training time."""
import json
import sys
import time

from lightgbm import LGBMClassifier
from sklearn.datasets import load_svmlight_files

x, y, test_x, test_y = load_svmlight_files(sys.argv[1:])
start = time.perf_counter()
model = LGBMClassifier(verbose=-1).fit(x, y)
print(json.dumps({"seconds": time.perf_counter() - start, "accuracy": model.score(test_x, test_y)}))
