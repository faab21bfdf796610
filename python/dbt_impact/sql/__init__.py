"""Traces the columns of one SQL statement. Knows nothing of dbt.

sqlglot parses the statement. One pass over its tree then resolves every name, scope by scope, as
a database's binder would. sqlglot's own `qualify` is not used because it rewrites stars into names
and rejects a column that has been dropped, and both of those facts are part of the answer.
"""
