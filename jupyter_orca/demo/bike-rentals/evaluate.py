"""Score model.py on days that it hasn't seen. The last line printed holds the metrics."""

import json

import numpy as np
import pandas as pd
from model import predict


def load() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training days, and every fifth day for validation."""
    hours = pd.read_csv("data/rentals.csv")
    held_out = hours["day"] % 5 == 0
    return hours[~held_out], hours[held_out]


def rmse(history: pd.DataFrame, hours: pd.DataFrame) -> float:
    errors = predict(history, hours.drop(columns="rentals")) - hours["rentals"].to_numpy()
    return round(float(np.sqrt(np.mean(errors**2))), 2)


if __name__ == "__main__":
    training, validation = load()
    metrics = {"rmse": rmse(training, validation), "training_rmse": rmse(training, training[::7])}
    print(json.dumps(metrics))
