"""twinsim through its Python client, speaking as peer.h says.

Usage: client.py MODEL BACKEND CALLS [NAME=VALUE...]. With CALLS "one", a call takes one step. With "arrays", it
also sends the inputs of a shield as float64 and fetches its answers. For 0 it saves the step and the hash.
"""

import json
import pathlib
import sys
import time

import numpy as np

import twinsim

model, backend, calls, *settings = sys.argv[1:]
params = {name: float(value) for name, value in (setting.split("=") for setting in settings)}
inputs = {}
if calls == "arrays":
    n, m, k = (int(params[name]) for name in "nmk")
    shapes = {"a": (n, m, k), "b": (n, m), "nominal": (n, k), "lo": (n, k), "hi": (n, k)}
    inputs = {name: np.fromfile(name + ".in", np.float32).reshape(shape).astype(float) for name, shape in shapes.items()}

with twinsim.Simulation(model, params=params, load=inputs, backend=backend) as run:
    for line in sys.stdin:
        steps, began = int(line), time.perf_counter()
        if steps == 0:
            pathlib.Path("status.out").write_text(json.dumps(run.status()))
        elif calls == "whole":
            run.step(steps)
        else:
            for _ in range(steps):
                run.step(write=inputs, read=["u", "status"] if inputs else [])
        print(time.perf_counter() - began, flush=True)
