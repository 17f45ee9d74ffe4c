project:
  name: bike-rentals
  default_agent: scripted-features

# Any command can be an agent. These follow fixed scripts, so they need no account.
agents:
  - name: scripted-features
    command: [python, scripted_agent.py, features, "{prompt}"]
  - name: scripted-neighbours
    command: [python, scripted_agent.py, neighbours, "{prompt}"]
  - name: scripted-memorizer
    command: [python, scripted_agent.py, memorizer, "{prompt}"]

worktree:
  data: [data]

race:
  check: python evaluate.py
  minimize: rmse
