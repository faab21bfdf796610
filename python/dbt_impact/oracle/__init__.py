"""Checks lineage against DuckDB itself.

Nothing here parses SQL or imports the code that does. Dependencies are proved by experiment, on
in-memory copies of the tables, and then compared with the rows of a seed.
"""
