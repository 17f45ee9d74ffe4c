"""Keep the folders, terminals and checks of an SSH host in step with their records here."""
