"""Reads templates for the SQL that a compile does not show."""
