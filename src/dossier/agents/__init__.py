"""The agent strategy: a planner and its specialists."""
