"""Times statsmodels' search of ARIMA orders. It reads a task as JSON, and writes a result for each way to fit."""

import itertools
import json
import sys
import time
import warnings
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from statsmodels.tsa.arima.estimators.innovations import innovations_mle
from statsmodels.tsa.innovations.arma_innovations import arma_loglike
from statsmodels.tsa.statespace.sarimax import SARIMAX

Series: TypeAlias = NDArray[np.float64]


def by_state_space(series: Series, p: int, q: int) -> float:
    model = SARIMAX(series, order=(p, 0, q), concentrate_scale=True)
    return float(model.loglike(model.fit(disp=False, return_params=True) if p + q else []))


def by_innovations(series: Series, p: int, q: int) -> float:
    fit, _ = innovations_mle(series, order=(p, 0, q), demean=False)
    return float(arma_loglike(series, fit.ar_params, fit.ma_params, fit.sigma2))


def attempt(fit: Callable[[Series, int, int], float], series: Series, p: int, q: int) -> float | None:
    try:
        likelihood = fit(series, p, q)
    except (ValueError, np.linalg.LinAlgError):
        return None
    # A filter that has broken down reports exactly 0.
    return likelihood if np.isfinite(likelihood) and likelihood != 0 else None


def main() -> None:
    warnings.simplefilter("ignore")
    task = json.load(sys.stdin)
    # Differencing once for all orders, and skipping standard errors and smoothing, are the fastest that statsmodels allows.
    series = np.diff(np.array(task["series"], dtype=float), task["d"])
    orders = list(itertools.product(range(task["most"] + 1), repeat=2))
    results = []
    for name, fit in [("state space", by_state_space), ("innovations", by_innovations)]:
        attempt(fit, series, 1, 1)  # The first fit imports more modules.
        began = time.perf_counter()
        likelihoods = [attempt(fit, series, p, q) for p, q in orders]
        results.append({"name": name, "seconds": time.perf_counter() - began, "logLikelihoods": likelihoods})
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
