"""What tests share: git, waiting, scripted agents and a real Jupyter server."""

import subprocess
import time

import yaml


def git(folder, *args):
    done = subprocess.run(["git", "-C", str(folder), *args], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.rstrip("\n")


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(folder, files, message="Change"):
    write(folder, files)
    git(folder, "add", "--", *files)
    git(folder, "-c", "maintenance.auto=false", "commit", "-qm", message, "--", *files)
    return git(folder, "rev-parse", "HEAD")


def wait_for(condition, timeout=60):
    """The condition's first truthy value."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < timeout, f"still {value!r} after {timeout} s"
        # Asking takes time from what is waited for, so a long wait asks less often.
        time.sleep(min(0.02 + waited / 20, 0.1))
    return value


def shell_agents(home, **scripts):
    """Add custom agents to the user's config.yaml. Each is a shell script; $1 is its prompt."""
    path = home / "config.yaml"
    config = yaml.safe_load(path.read_text()) if path.exists() else {}
    agents = [agent for agent in config.get("agents", []) if agent["name"] not in scripts]
    config["agents"] = agents + [
        {"name": name, "command": ["sh", "-c", script, name, "{prompt}"]}
        for name, script in scripts.items()
    ]
    path.write_text(yaml.safe_dump(config))
