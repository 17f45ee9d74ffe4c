"""SSH hosts and short-lived machines."""
