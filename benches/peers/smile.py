"""Print openSMILE's seconds for a folder of FLAC files, and write its table if a name is given.

smile.py ComParE_2016|eGeMAPSv02 FOLDER [TABLE.csv]
"""

import sys
import time
from pathlib import Path

import opensmile
import pandas as pd
import soundfile

if __name__ == "__main__":
    smile, folder = opensmile.Smile(opensmile.FeatureSet[sys.argv[1]]), Path(sys.argv[2])
    start, rows = time.perf_counter(), {}
    for path in sorted(folder.rglob("*.flac")):
        x, rate = soundfile.read(path, dtype="float32", always_2d=True)
        rows[path.relative_to(folder).as_posix()] = smile(x.mean(axis=1), rate).ravel()
    print(time.perf_counter() - start)
    for name in sys.argv[3:]:
        pd.DataFrame.from_dict(rows, "index", columns=smile.feature_names).to_csv(
            name, index_label="id"
        )
