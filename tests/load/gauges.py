"""What our processes hold, what they leave behind, and what they log."""

import os
import re
import time

import psutil

from jupyter_orca.terminals.processes import is_alive

# How much more a process may hold at the end: a number, and a share of what it held before.
SLACK = {"MB": (8, 0.1), "descriptors": (6, 0), "threads": (6, 0), "zombies": (0, 0)}
# Threads interleave their tracebacks, so this looks for the last line alone.
EXCEPTION = re.compile(r"^ *(?:[a-z_][\w.]*\.[A-Z]\w+|[A-Z]\w*(?:Error|Exception))(?:: .*)?$", re.M)
FULL = re.compile("No space left|disk is full")


def _reading(process):
    zombies = [child for child in process.children() if not is_alive(child)]
    return {
        "MB": round(process.memory_info().rss / 1e6),
        "descriptors": process.num_fds(),
        "threads": process.num_threads(),
        "zombies": len(zombies),
    }


def lowest(processes, seconds):
    """The least that each process held in this time, which leaves out what is only passing."""
    readings, end = [], time.monotonic() + seconds
    while not readings or time.monotonic() < end:
        readings.append({name: _reading(process) for name, process in processes.items()})
        time.sleep(0.1)
    return {
        (name, gauge): min(reading[name][gauge] for reading in readings)
        for name in processes
        for gauge in SLACK
    }


def risen(before, after):
    return [
        f"The {gauge} of the {name} rose from {was} to {after[name, gauge]}"
        for (name, gauge), was in before.items()
        if after[name, gauge] > was + SLACK[gauge][0] + was * SLACK[gauge][1]
    ]


def left_over():
    """This namespace has no processes but its first, this one, and those that we started."""
    others = [each for each in psutil.process_iter() if each.pid not in (1, os.getpid())]
    return [" ".join(each.cmdline())[:200] for each in others if is_alive(each)]


def crashes(logs):
    """The last lines of tracebacks, other than those of the full disk."""
    text = "".join(log.read_text(errors="replace") for log in logs if log.exists())
    return sorted({line.strip() for line in EXCEPTION.findall(text) if not FULL.search(line)})
