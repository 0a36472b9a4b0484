"""Pictures, tables, text and TOML from outside, with their limits."""
