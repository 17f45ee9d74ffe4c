"""Predict how many bikes are rented in an hour."""

import numpy as np
import pandas as pd


def features(hours: pd.DataFrame) -> np.ndarray:
    columns = ["hour", "workday", "temperature", "rain"]
    return hours[columns].assign(constant=1).to_numpy(float)


def predict(history: pd.DataFrame, hours: pd.DataFrame) -> np.ndarray:
    weights = np.linalg.lstsq(features(history), history["rentals"], rcond=None)[0]
    return np.asarray(features(hours) @ weights)
