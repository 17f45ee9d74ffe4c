"""Plans and recipes: from an objective to tasks, and from their results to one branch."""
