"""Takes runs into the store, so that each counts once. Audits and `db merge` both come through here."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from snowcheck.store.schema import RUN_TABLES

_SETTLE = (Path(__file__).parent / "absorb.sql").read_text(encoding="utf-8")


def absorb(connection: DuckDBPyConnection) -> None:
    """Store the relations `incoming_runs`, `incoming_stages` and so on, in the caller's transaction."""
    connection.execute(_SETTLE)
    remove_runs(connection, "leaving")
    for table in RUN_TABLES:
        connection.execute(
            f"INSERT INTO _store.{table} BY NAME "
            f"SELECT * FROM incoming_{table} WHERE run_key IN (SELECT run_key FROM arriving)"
        )


def remove_runs(connection: DuckDBPyConnection, keys_table: str) -> None:
    if connection.execute(f"SELECT 1 FROM {keys_table} LIMIT 1").fetchall():
        for table in RUN_TABLES:
            connection.execute(
                f"DELETE FROM _store.{table} WHERE run_key IN (SELECT run_key FROM {keys_table})"
            )
