"""Creates a space's tables, and brings old ones up to date."""

from functools import lru_cache
from pathlib import Path

import sqlalchemy as sa

from lineal.model.errors import LinealError
from lineal.store.schema import HEAD, metadata

VERSION_TABLE = "alembic_version"
_version = sa.Table(
    VERSION_TABLE, sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True)
)


def stored_version(connection: sa.Connection) -> str | None:
    if not connection.dialect.has_table(connection, _version.name):
        return None
    version: str | None = connection.scalar(sa.select(_version.c.version_num))
    return version


def bring_up_to_date(connection: sa.Connection) -> None:
    """A new space is made directly: importing Alembic costs as much as all the rest of start-up."""
    if created_or_checked(connection, metadata, HEAD) != HEAD:
        migrate(connection)


def created_or_checked(connection: sa.Connection, tables: sa.MetaData, head: str) -> str:
    """The stored format, after making the tables if there are none."""
    version = stored_version(connection)
    if version is None:
        for statement in _creating(tables, connection.dialect):
            connection.exec_driver_sql(statement)
        connection.execute(_version.insert().values(version_num=head))
    elif version > head:
        message = f"This store has format {version}, and this Lineal reads formats up to {head}."
        raise LinealError(message, "Upgrade Lineal; the store was left as it is.")
    return version or head


@lru_cache(maxsize=16)
def _creating(tables: sa.MetaData, dialect: sa.Dialect) -> list[str]:
    """Compiling these costs more than running them."""
    statements: list[sa.ClauseElement] = []
    noting = sa.create_mock_engine(f"{dialect.name}://", lambda each, *_: statements.append(each))
    for each in (tables, _version.metadata):
        each.create_all(noting, checkfirst=False)
    return [str(each.compile(dialect=dialect)) for each in statements]


def mark_version(connection: sa.Connection, version: str) -> None:
    connection.execute(_version.update().values(version_num=version))


def migrate(connection: sa.Connection, to: str = HEAD) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, to)
