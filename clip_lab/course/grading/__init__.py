"""`clip-lab grade`: from a course hub's zip to marks, feedback and the gradebook."""
