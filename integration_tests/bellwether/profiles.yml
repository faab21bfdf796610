bellwether:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: "{{ env_var('DBT_DUCKDB_PATH', 'bellwether.duckdb') }}"
      threads: 2
