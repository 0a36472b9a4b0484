"""The two towers: checkpoints, the exact and the fast path, and whose turn it is."""
