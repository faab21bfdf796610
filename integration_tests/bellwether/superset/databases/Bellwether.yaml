database_name: Bellwether
sqlalchemy_uri: duckdb:///bellwether.duckdb
uuid: 00000000-0000-4000-8000-000000000001
version: 1.0.0
