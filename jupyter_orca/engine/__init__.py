"""The engine: owns all state and policy, and serves the operations on a private socket."""
