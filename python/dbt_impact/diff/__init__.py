"""Compares two states of a project, and says what can change in each table."""
