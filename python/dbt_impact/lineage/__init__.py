"""Joins what the SQL, the templates and the hooks say into the lineage of a project."""
