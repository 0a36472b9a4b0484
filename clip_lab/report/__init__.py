"""Results -> HTML, CSV and JSON. The page and the hand-in report share these views."""
