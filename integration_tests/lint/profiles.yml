# sqlfluff compiles the package against an empty database in memory.
lint:
  target: lint
  outputs:
    lint: {type: duckdb, path: ":memory:"}
