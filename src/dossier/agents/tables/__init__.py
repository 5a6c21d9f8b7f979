"""Evidence tables: one row for each thing and a checked claim for each cell. What the things are is in the recipe."""
