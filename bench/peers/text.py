"""scikit-learn's TF-IDF of words (1 to 2) and characters (2 to 5) with LinearSVC, timed from the file to the model."""
import csv
import gzip
import json
import sys
import time

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC


def read(path):
    with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(zip(*list(csv.reader(file))[1:]))


start = time.perf_counter()
words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
model = make_pipeline(make_union(words, characters), LinearSVC()).fit(*read(sys.argv[1]))
seconds = time.perf_counter() - start
print(json.dumps({"seconds": seconds, "accuracy": model.score(*read(sys.argv[2]))}))
