"""The instructor's commands: grading, and the offline bundle."""
