"""The maths: NumPy in, small frozen dataclasses out. No model and no files."""
