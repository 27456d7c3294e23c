"""Times the shield through the Python client, beside OSQP on the same problems, and compares their answers."""

import time

import numpy as np
import osqp
import scipy.sparse as sparse

import twinsim

PROBLEMS, ROWS, INPUTS, CALLS = 4096, 8, 4, 500
random = np.random.default_rng(0)


def problems() -> dict[str, np.ndarray]:
    bound = np.ones((PROBLEMS, INPUTS))
    return {
        "a": random.normal(size=(PROBLEMS, ROWS, INPUTS)),
        "b": random.uniform(0.1, 1, (PROBLEMS, ROWS)),
        "nominal": random.uniform(-1, 1, (PROBLEMS, INPUTS)),
        "lo": -bound,
        "hi": bound,
    }


def with_osqp(batch: dict[str, np.ndarray]) -> tuple[np.ndarray, float]:
    """One solver, updated for each problem. Only its own calls are timed."""
    pattern = sparse.csc_matrix(np.vstack([np.ones((ROWS, INPUTS)), np.eye(INPUTS)]))
    values = np.concatenate([batch["a"].transpose(0, 2, 1), np.ones((PROBLEMS, INPUTS, 1))], axis=2).reshape(PROBLEMS, -1)
    lower, upper = np.hstack([-batch["b"], batch["lo"]]), np.r_[np.full(ROWS, np.inf), np.ones(INPUTS)]
    solver = osqp.OSQP()
    solver.setup(sparse.eye(INPUTS, format="csc"), np.zeros(INPUTS), pattern, lower[0], upper, eps_abs=1e-4, eps_rel=1e-4, verbose=False)
    answers, linear, seconds = [], -batch["nominal"], 0.0
    for i in range(PROBLEMS):
        solver.update(q=linear[i], l=lower[i], Ax=values[i])
        result = solver.solve(raise_error=False)
        seconds += result.info.run_time
        answers.append(result.x.copy())
    return np.array(answers), seconds


batches = [problems() for _ in range(10)]
with twinsim.Simulation("shield", load=batches[0]) as shield:
    times = []
    for call in range(CALLS):
        began = time.perf_counter()
        answer = shield.step(write=batches[call % len(batches)], read=["u", "status"])
        times.append(time.perf_counter() - began)
began = time.perf_counter()
expected, inside = with_osqp(batches[-1])
whole, (p50, p99) = time.perf_counter() - began, np.percentile(times, [50, 99])
print(f"{PROBLEMS} problems a call, {np.mean(answer['status'] == 1):.0%} filtered, as float64 arrays")
print(f"twinsim: p50 {p50 * 1e3:.2f} ms, p99 {p99 * 1e3:.2f} ms")
print(f"OSQP {osqp.__version__}: {whole * 1e3:.0f} ms from Python ({whole / p50:.0f}x), {inside * 1e3:.0f} ms by its own clock ({inside / p50:.0f}x)")
print(f"median difference of the answers: {np.median(np.abs(answer['u'] - expected).max(axis=1)):.1e}")
