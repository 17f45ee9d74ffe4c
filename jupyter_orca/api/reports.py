"""How a race's report is known among the user's files."""

# A later report may replace such a file, and a race with a holdout keeps it from its lanes.
BEGINNING = "<!doctype html><!-- jupyter-orca race report -->"
