"""Plans, recipes and putting a run's results together."""
