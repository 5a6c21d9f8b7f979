"""What both strategies share: the run, the ways to call a model, and the gate."""
