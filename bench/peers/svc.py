"""Trains scikit-learn's SVC, or intelex's, writes it as a LIBSVM model, and prints its timings as JSON."""

import json
import sys
import time

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.datasets import load_svmlight_file


def write_model(model, x, y, path: str) -> None:
    coefficients = csr_matrix(model.dual_coef_).toarray().astype(np.float64)
    # For two classes scikit-learn turns LIBSVM's signs round.
    sign = -1 if len(model.classes_) == 2 else 1
    support = np.asarray(model.support_).astype(int).ravel()
    with open(path, "w") as file:
        print("svm_type c_svc", "kernel_type rbf", f"gamma {model.gamma}", sep="\n", file=file)
        print(f"nr_class {len(model.classes_)}", f"total_sv {len(support)}", sep="\n", file=file)
        print("rho", *(-sign * np.ravel(model.intercept_).astype(np.float64)), file=file)
        print("label", *model.classes_, file=file)
        print("nr_sv", *(np.sum(y[support] == label) for label in model.classes_), file=file)
        print("SV", file=file)
        for at in np.argsort(y[support], kind="stable"):
            row = x[support[at]]
            print(*(sign * coefficients[:, at]), *(f"{i + 1}:{v}" for i, v in zip(row.indices, row.data)), file=file)


def main(job: dict) -> None:
    start = time.perf_counter()
    if job["intelex"]:
        from sklearnex.svm import SVC
    else:
        from sklearn.svm import SVC

    def laid_out(matrix):
        matrix = matrix.astype(np.float32 if job["intelex"] else np.float64)
        if job["dense"]:
            return matrix.toarray()
        return csr_matrix((matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)), matrix.shape)

    def read(path: str):
        return load_svmlight_file(path, n_features=job["width"], zero_based=False)

    x, y = read(job["train"])
    rows = laid_out(x)
    threads = {"n_jobs": job["threads"]} if job["intelex"] else {}
    model = SVC(C=job["C"], gamma=job["gamma"], cache_size=job["cache"], **threads)
    before = time.perf_counter()
    model.fit(rows, y)
    result = {"seconds": time.perf_counter() - before, "whole": time.perf_counter() - start}
    if job.get("test"):
        rows = laid_out(read(job["test"])[0])
        before = time.perf_counter()
        result["labels"] = model.predict(rows).tolist()
        result["predict"] = time.perf_counter() - before
    write_model(model, x, y, job["model"])
    print(json.dumps(result))


main(json.loads(sys.argv[1]))
