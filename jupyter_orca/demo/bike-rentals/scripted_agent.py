"""Three stand-ins for coding agents. Each follows a fixed script, whatever the prompt says.

Their edits and the scores they print are real. Usage: scripted_agent.py SCRIPT PROMPT
"""

import ast
import json
import os
import select
import subprocess
import sys
import time
from pathlib import Path

# Seconds between steps, so that a person can follow them.
PACE = float(os.environ.get("SCRIPTED_AGENT_PACE", "2.5"))

HOURLY_FEATURES = """
def features(hours: pd.DataFrame) -> np.ndarray:
    # A level for each hour of a workday, and for each hour of a day off.
    slots = np.eye(48)[hours["hour"] + 24 * hours["workday"]]
    warmth = hours["temperature"] / 10
    return np.column_stack([slots, warmth, warmth**2, hours["rain"]])
"""
LOG_PREDICT = """
def predict(history: pd.DataFrame, hours: pd.DataFrame) -> np.ndarray:
    # Weather scales demand, so its effect is additive in logarithms.
    target = np.log1p(history["rentals"])
    weights = np.linalg.lstsq(features(history), target, rcond=None)[0]
    return np.expm1(features(hours) @ weights)
"""
SCALED_FEATURES = """
def features(hours: pd.DataFrame) -> np.ndarray:
    # Scaled so that a distance of 1 means about as much in each column.
    columns = hours[["hour", "workday", "temperature", "rain"]]
    return columns.to_numpy(float) / [1, 0.2, 4, 0.5]
"""
NEIGHBOURS_PREDICT = """
def predict(history: pd.DataFrame, hours: pd.DataFrame) -> np.ndarray:
    known, rentals = features(history), history["rentals"].to_numpy()
    distances = (np.abs(known - row).sum(axis=1) for row in features(hours))
    return np.array([rentals[each.argsort()[:{count}]].mean() for each in distances])
"""
WEATHER_FEATURES = """
def features(hours: pd.DataFrame) -> np.ndarray:
    # Exact readings tell almost any two hours apart.
    return hours[["temperature", "humidity", "wind"]].to_numpy(float)
"""
RAIN_CELL = 'validation.groupby("rain")[["rentals", "predicted"]].mean().round(1)'


def say(message: str) -> None:
    print(message, flush=True)


def step(message: str) -> None:
    say(f"\n\x1b[1m{message}\x1b[0m")
    time.sleep(PACE)


def rewrite(function: str) -> None:
    """Put this function into model.py, in place of the one with its name."""
    path, new_lines = Path("model.py"), function.strip().split("\n")
    source = path.read_text(encoding="utf-8")
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and new_lines[0].startswith(f"def {node.name}("):
            lines = source.split("\n")
            lines[node.lineno - 1 : node.end_lineno] = new_lines
            path.write_text("\n".join(lines), encoding="utf-8")
            say("\n".join(f"\x1b[32m+ {line}\x1b[0m" for line in new_lines))
            return
    sys.exit(f"My script needs this function in model.py: {new_lines[0]}")


def evaluate() -> dict[str, float]:
    step("Running python evaluate.py")
    # -B: Python would take a quick second edit of the same size for the cached first one.
    output = subprocess.check_output([sys.executable, "-B", "evaluate.py"], text=True)
    metrics: dict[str, float] = json.loads(output.splitlines()[-1])
    say(f"Validation error {metrics['rmse']}, training error {metrics['training_rmse']}")
    return metrics


def update_analysis() -> None:
    path = Path("analysis.ipynb")
    notebook = json.loads(path.read_bytes())
    if all(cell.get("id") != "rain" for cell in notebook["cells"]):
        cell = {"cell_type": "code", "id": "rain", "metadata": {}, "source": RAIN_CELL}
        notebook["cells"].append(cell | {"execution_count": None, "outputs": []})
        path.write_text(json.dumps(notebook), encoding="utf-8")
    subprocess.run([sys.executable, "run_notebook.py"], check=True)


def typed_count(seconds: float) -> int | None:
    """Pause, and return a number of neighbours if one is typed meanwhile."""
    if not (sys.stdin.isatty() and select.select([sys.stdin], [], [], seconds)[0]):
        return None
    # Unbuffered, so that `select` still sees a second line.
    line = os.read(sys.stdin.fileno(), 4096).decode(errors="replace").strip()
    if len(line) < 5 and line.isdecimal() and int(line) > 0:
        say(f"You typed {int(line)}, so I'll try that next.")
        return int(line)
    say(f"You typed {line!r}. I'm only a script, and understand numbers from 1 to 9999.")
    return None


def add_features() -> str:
    step("Demand peaks twice a day, which no straight line fits. Giving each hour its own level")
    rewrite(HOURLY_FEATURES)
    evaluate()
    step("Rain costs more rentals at rush hour than at night. Fitting logarithms")
    rewrite(LOG_PREDICT)
    error = evaluate()["rmse"]
    step("Adding a look at rainy hours to analysis.ipynb, and running it")
    update_analysis()
    return f"Hourly levels on a log scale give a validation error of {error}."


def average_neighbours() -> str:
    say("While I work, you can type a number of neighbours and press Enter, and I'll try it.")
    step("Similar hours should have similar demand. Scaling the columns to compare them")
    rewrite(SCALED_FEATURES)
    errors: dict[int, float] = {}
    counts = [1, 60, 25]
    while counts:
        count = counts.pop(0)
        step(f"Averaging the {count} most similar hours")
        rewrite(NEIGHBOURS_PREDICT.format(count=count))
        errors[count] = evaluate()["rmse"]
        if typed := typed_count(PACE):
            counts.insert(0, typed)
    best = min(errors, key=errors.__getitem__)
    step(f"Keeping the best of these, {best}")
    rewrite(NEIGHBOURS_PREDICT.format(count=best))
    return f"Averaging {best} neighbours gives a validation error of {errors[best]}."


def memorize() -> str:
    step("The training error is high. Looking up the one most similar hour instead")
    rewrite(NEIGHBOURS_PREDICT.format(count=1))
    evaluate()
    step("Comparing hours by their exact weather, to bring the training error to zero")
    rewrite(WEATHER_FEATURES)
    return f"The training error is down to {evaluate()['training_rmse']}."


SCRIPTS = {"features": add_features, "neighbours": average_neighbours, "memorizer": memorize}

if __name__ == "__main__":
    script, prompt = sys.argv[1:]
    say("This is a scripted agent: it follows fixed steps and uses no language model.")
    say(f"Task: {prompt.strip().splitlines()[0]!r}")
    evaluate()
    say(f"\n{SCRIPTS[script]()}")
