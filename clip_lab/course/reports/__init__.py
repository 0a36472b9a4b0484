"""Files to take away: the report, a student's hand-in, and a class's marks."""
