"""scikit-learn's TF-IDF of words (1 to 2) and characters (2 to 5) with one-vs-rest LinearSVC. Every third line is a test row."""
import gzip
import json
import sys
import time

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

with gzip.open(sys.argv[1], "rt", encoding="utf-8") as file:
    rows = [json.loads(line) for line in file]
tags = MultiLabelBinarizer().fit_transform([row["tags"] for row in rows])
train, test = ([at for at in range(len(rows)) if (at % 3 == 2) == is_test] for is_test in (False, True))

start = time.perf_counter()
words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
model = make_pipeline(make_union(words, characters), OneVsRestClassifier(LinearSVC()))
model.fit([rows[at]["text"] for at in train], tags[train])
seconds = time.perf_counter() - start
answers = model.predict([rows[at]["text"] for at in test])
figures = {mean: f1_score(tags[test], answers, average=mean, zero_division=0) for mean in ("micro", "macro")}
print(json.dumps({"seconds": seconds, **figures}))
