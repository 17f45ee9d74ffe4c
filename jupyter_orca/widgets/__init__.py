"""How records look in a notebook. Nothing here talks to the engine."""
