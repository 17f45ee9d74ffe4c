"""What the engine on an SSH host does for the engine that set it up."""
