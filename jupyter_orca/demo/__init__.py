"""`jupyter-orca demo`: a small repository, and a race in it between scripted agents."""
