"""The version of a database, and the migrations that bring it up to date."""

from functools import cache
from pathlib import Path

from duckdb import DuckDBPyConnection

from snowcheck.model.errors import SnowcheckError
from snowcheck.model.version import __version__

_FOLDER = Path(__file__).parent

# The tables whose rows belong to one version of one run, and are replaced together.
RUN_TABLES = (
    "runs",
    "records",
    "stages",
    "handoffs",
    "failed_calls",
    "claims",
    "hallucinations",
    "occurrences",
    "crossings",
    "lost_facts",
)


@cache
def migrations() -> tuple[str, ...]:
    """The SQL that leads to version 1, 2 and so on."""
    return tuple(file.read_text(encoding="utf-8") for file in sorted(_FOLDER.glob("migrations/*.sql")))


def stored_version(connection: DuckDBPyConnection, path: Path) -> int:
    """0 for a database with nothing in it. One that is not ours, or is newer than we are, is refused."""
    tables = connection.execute(
        "SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = current_database()"
    ).fetchall()
    if ("_store", "migrations") not in tables:
        views = "SELECT 1 FROM duckdb_views() WHERE database_name = current_database() AND NOT internal"
        if tables or connection.execute(views).fetchall():
            raise SnowcheckError(
                f"{path}: this DuckDB database is not snowcheck's, so it is left as it is. "
                "Choose another file with --db."
            )
        return 0
    [(version, tool)] = connection.execute(
        "SELECT coalesce(max(version), 0), arg_max(tool, version) FROM _store.migrations"
    ).fetchall()
    if version > len(migrations()):
        raise SnowcheckError(
            f"{path}: this database is from a newer snowcheck ({tool}, schema {version}; this is "
            f"{__version__}, schema {len(migrations())}), so it is left as it is. "
            "Upgrade snowcheck, or choose another file with --db."
        )
    return int(version)


def migrate(connection: DuckDBPyConnection, version: int) -> None:
    """Go from `version` to the newest, in one transaction."""
    if version == len(migrations()):
        return
    connection.begin()
    for number, statements in enumerate(migrations()[version:], version + 1):
        connection.execute(statements)
        connection.execute("INSERT INTO _store.migrations VALUES (?, ?)", [number, __version__])
    connection.execute((_FOLDER / "views.sql").read_text(encoding="utf-8"))
    connection.commit()
