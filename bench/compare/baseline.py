"""The maximum norm of two one-level f64 plotfiles on the same boxes, as one would write it with NumPy."""
import re
import sys

import numpy as np


def boxes(folder):
    with open(f"{folder}/Level_0/Cell_H") as index:
        places = re.findall(r"FabOnDisk: (\S+) (\d+)", index.read())
    for name, offset in places:
        with open(f"{folder}/Level_0/{name}", "rb") as data:
            data.seek(int(offset))
            *corners, _, _, _, variables = map(int, re.findall(rb"-?\d+", data.readline())[-10:])
            cells = np.prod(np.subtract(corners[3:], corners[:3]) + 1)
            yield np.fromfile(data, "<f8", cells * variables).reshape(variables, cells)


error = scale = 0
for a, b in zip(boxes(sys.argv[1]), boxes(sys.argv[2])):
    error = np.maximum(error, np.abs(b - a).max(axis=1))
    scale = np.maximum(scale, np.abs(a).max(axis=1))
print(error, error / scale)
