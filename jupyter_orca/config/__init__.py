"""The user's config.yaml, a repository's orca.yaml, and approval of what it runs."""
