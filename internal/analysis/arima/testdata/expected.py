"""Writes expected.json: seeded series, and what statsmodels makes of them. Run it in this folder."""

import json
import warnings
from pathlib import Path

import numpy as np
import statsmodels
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.stattools import kpss

HORIZON = 14

# The name, points, (p, d, q), (P, D, Q, season), the differenced series' mean, and the AR, MA, seasonal AR and seasonal MA coefficients.
CASES: list[tuple[str, int, tuple[int, int, int], tuple[int, int, int, int], float, list[float]]] = [
    ("AR", 200, (2, 0, 0), (0, 0, 0, 0), 0, [0.6, -0.3]),
    ("MA", 200, (0, 0, 2), (0, 0, 0, 0), 0, [0.7, 0.4]),
    ("ARMA with mean", 300, (1, 0, 1), (0, 0, 0, 0), 50, [0.5, 0.4]),
    ("integrated with drift", 250, (1, 1, 1), (0, 0, 0, 0), 2, [0.4, 0.5]),
    ("integrated twice", 150, (0, 2, 1), (0, 0, 0, 0), 0, [-0.5]),
    ("airline", 180, (0, 1, 1), (0, 1, 1, 12), 0, [-0.4, -0.6]),
    ("seasonal AR and MA", 240, (1, 0, 0), (1, 0, 1, 7), 0, [0.5, 0.7, 0.3]),
    ("long season", 528, (1, 0, 0), (0, 1, 1, 48), 0, [0.7, -0.6]),
]


def main() -> None:
    warnings.simplefilter("ignore")
    lines = []
    for seed, (name, points, order, seasonal, mean, coefficients) in enumerate(CASES):
        (p, d, q), (sp, sd, sq, season) = order, seasonal
        stationary = SARIMAX([0.0], order=(p, 0, q), seasonal_order=(sp, 0, sq, season))
        shocks = np.random.default_rng(seed).normal(0, 3, (points + 500, 1))
        series = mean + stationary.simulate([*coefficients, 9], points + 500, state_shocks=shocks, initial_state=np.zeros(stationary.k_states))[500:]
        for lag in [1] * d + [season] * sd:
            for i in range(lag, points):
                series[i] += series[i - lag]
        series = series.round(3)

        # A regressor that differencing turns into ones gives the mean itself, where a trend would give an intercept.
        regressor = np.arange(points + HORIZON, dtype=float) ** d
        past, future = (regressor[:points], regressor[points:]) if mean else (None, None)
        model = SARIMAX(series, past, order=order, seasonal_order=seasonal, simple_differencing=True)
        fit = model.fit(disp=False, maxiter=500, pgtol=1e-9, factr=10, cov_type="none")
        forecast = SARIMAX(series, past, order=order, seasonal_order=seasonal).filter(fit.params).get_forecast(HORIZON, exog=future)
        case = {
            "name": name,
            "order": {"p": p, "d": d, "q": q, "seasonalP": sp, "seasonalD": sd, "seasonalQ": sq, "season": season, "mean": bool(mean)},
            "mean": fit.params[0] if mean else 0,
            "coefficients": fit.params[int(bool(mean)) : -1].tolist(),
            "variance": fit.params[-1],
            "logLikelihood": fit.llf,
            "bic": fit.bic,
            "kpss": kpss(series, nlags=int(3 * points**0.5 / 13))[0],
            "intervals": forecast.conf_int().round(4).tolist(),
            "series": series.tolist(),
        }
        lines.append(json.dumps(case))
    cases = ",\n".join(lines)
    Path("expected.json").write_text(f'{{"statsmodels": "{statsmodels.__version__}", "numpy": "{np.__version__}", "cases": [\n{cases}\n]}}\n')


if __name__ == "__main__":
    main()
