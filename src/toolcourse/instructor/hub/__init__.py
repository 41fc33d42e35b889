"""The classroom server: its roster, its accounts and its live view. See docs/classroom.md."""
