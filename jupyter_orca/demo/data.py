"""The demo's synthetic data."""

import numpy as np
import pandas as pd

DAYS = 200


def hourly_rentals() -> pd.DataFrame:
    """Bike rentals that peak at rush hour and fall in rain and cold. Always the same numbers."""
    # Unlike numpy's newer generators, this one gives the same stream in every version.
    random = np.random.RandomState(7)
    day, hour = np.divmod(np.arange(DAYS * 24), 24)
    workday = day % 7 < 5
    daily_temperature = 6 + 18 * np.sin(np.pi * np.arange(DAYS) / DAYS) + random.normal(0, 3, DAYS)
    temperature = daily_temperature[day] + 5 * _bump(hour, 15, 4) + random.normal(0, 1, len(day))
    rain = random.uniform(size=len(day)) < random.beta(0.5, 2.5, DAYS)[day]
    commuters = 260 * _bump(hour, 8, 1.1) + 300 * _bump(hour, 17.5, 1.5) + 70 * _bump(hour, 13, 4)
    demand = 12 + np.where(workday, commuters, 240 * _bump(hour, 14, 3.5))
    demand *= _bump(temperature, 23, 13) * np.where(rain, 0.45, 1)
    return pd.DataFrame(
        {
            "day": day,
            "hour": hour,
            "workday": workday.astype(int),
            "temperature": temperature.round(1),
            "rain": rain.astype(int),
            "humidity": (random.uniform(35, 75, len(day)) + 20 * rain).round(1),
            "wind": random.gamma(3, 4, len(day)).round(1),
            "rentals": random.poisson(demand * random.lognormal(0, 0.08, len(day))),
        }
    )


def _bump(values: np.ndarray, centre: float, width: float) -> np.ndarray:
    return np.asarray(np.exp(-(((values - centre) / width) ** 2) / 2))
