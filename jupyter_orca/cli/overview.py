"""What `jupyter-orca --help` prints. A test checks that it names every command or its group."""

OVERVIEW = """\
usage: jupyter-orca COMMAND [FLAGS] [--json]

Race CLI coding agents in git worktrees, and land the winner.

  jupyter-orca race start --name tune --prompt "Lower the error" --agent claude codex \\
      --check "python evaluate.py" --minimize rmse --wait
  jupyter-orca diff --worktree tune/codex
  jupyter-orca race pick --race tune --lane codex

Start here
  doctor                    Check git, the configuration and the agents
  demo                      Open JupyterLab on a race that needs no account
  approve                   Read and approve what the repository's orca.yaml would run

Races
  race                      Start, watch, steer, pick, undo and discard
  history, leaderboard      Past races, and each agent's wins

Review
  diff                      What a lane or worktree changed: notebooks by cell, data as tables
  comment, review           Comments that go to the agent; what you have viewed
  ship, pull                Commits and pushes; pull requests

Worktrees
  worktree                  Create, list, merge, remove and restore
  checkpoint, trash         A worktree's earlier states; removed worktrees
  repo, ticket              Your repositories; their issues on GitHub, GitLab, Linear and Jira

Agents
  agent, terminal           Run, answer, prompt and stop them; read and type in their terminals
  conversation, usage       What they said, and what it cost
  account, notification     Their logins; where you are told that they need you

Many tasks
  plan, recipe              One objective as tasks, merged and checked
  orchestration             Runs, workers, messages and gates
  queue, automations        What waits and why; work on a schedule
  host, cluster             SSH hosts and Dask clusters

A worktree's browser and display
  goto, snapshot, screenshot, click, fill, type, keypress, scroll, wait, eval, console
  browser, computer         History, devices and Design Mode; desktop programs

The engine
  status, serve, shutdown   Show it, run it in the foreground, stop it
  mcp, skill                Teach an agent these commands

Add --help to any of these for its commands or flags. --version shows the version."""
