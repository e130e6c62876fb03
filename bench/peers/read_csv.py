"""pandas' time to read a CSV, without its own import."""
import json
import sys
import time

import pandas

start = time.perf_counter()
rows = len(pandas.read_csv(sys.argv[1]))
print(json.dumps({"seconds": time.perf_counter() - start, "rows": rows}))
