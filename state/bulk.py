"""Statements over many rows at once, in the form that each database runs fastest."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Integer, LargeBinary, Table, Text, any_, cast, func, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.types import ARRAY, BigInteger

_ROWS_A_STATEMENT = (4096, 1024, 256, 64, 16, 4, 1)
"""Few sizes, so that SQLite keeps their statements compiled, and large ones: each waits for the GIL."""
_MOST_PARAMETERS = 32_766


def insert(
    connection: Connection,
    table: Table,
    columns: Mapping[str, Sequence[Any]],
    *,
    add: Collection[str] = (),
    replace: Collection[str] = (),
    ignore: bool = False,
) -> None:
    """Insert rows given column by column, as Python lists.

    Where a row's primary key is taken, add to the columns in `add` and overwrite those in `replace`, or
    with `ignore` leave the row as it is. With `add` or `replace`, the keys given must be distinct.
    """
    if not len(next(iter(columns.values()))):
        return
    changes = [f'"{name}" = {table.name}."{name}" + excluded."{name}"' for name in add]
    changes += [f'"{name}" = excluded."{name}"' for name in replace]
    start = f"INSERT INTO {table.name} ({_quoted(columns)})"
    end = "ON CONFLICT DO NOTHING" if ignore else ""
    if changes:
        end = f"ON CONFLICT ({_quoted(table.primary_key.columns.keys())}) DO UPDATE SET {', '.join(changes)}"
    if connection.dialect.name == "sqlite":
        _insert_as_values(connection, start, end, list(columns.values()))
    elif end:
        source, parameters = _unnest(connection, table, columns)
        connection.exec_driver_sql(f"{start} {source} {end}", parameters)
    else:
        _copy(connection, table, columns)


def among(connection: Connection, column: ColumnElement[Any], values: Sequence[Any]) -> ColumnElement[bool]:
    """`column IN values`, for any number of integers or strings, as one parameter."""
    encoded = msgspec.json.encode(values).decode()
    if connection.dialect.name == "sqlite":
        return column.in_(select(func.json_each(encoded).table_valued("value").c.value))
    if isinstance(column.type, Integer):
        return column == any_(cast(cast(_braced(encoded), Text), ARRAY(BigInteger)))
    return column == any_(
        func.array(select(func.json_array_elements_text(func.json(encoded))).scalar_subquery())
    )


def look_up(connection: Connection, table: Table, names: Sequence[str]) -> list[int]:
    """The `id` of each `name`, or 0. They come as one value: SQLite's driver takes the GIL for each row."""
    if not names:
        return []
    one = f"coalesce((SELECT id FROM {table.name} WHERE name = given.value), 0)"
    if connection.dialect.name == "sqlite":
        statement = f"SELECT json_group_array({one}) FROM json_each(?) given"
    else:
        given = "json_array_elements_text(%s::json) WITH ORDINALITY given (value, place)"
        statement = f"SELECT json_agg({one} ORDER BY place)::text FROM {given}"
    found = connection.exec_driver_sql(statement, (msgspec.json.encode(names).decode(),)).scalar_one()
    return msgspec.json.decode(found)


def as_json(connection: Connection, column: ColumnElement[int]) -> ColumnElement[str]:
    """An aggregate: the integers of all rows as a JSON array, or NULL."""
    if connection.dialect.name == "sqlite":
        return func.json_group_array(column)
    return cast(func.json_agg(column), Text)


def as_hex(connection: Connection, column: ColumnElement[bytes]) -> ColumnElement[str]:
    """An aggregate: the bytes of all rows, one after another, in hexadecimal, or NULL."""
    if connection.dialect.name == "sqlite":
        return func.group_concat(func.hex(column), "")
    return func.encode(func.string_agg(column, b""), "hex")


def delete_rows(
    connection: Connection, table: Table, keys: Mapping[str, Sequence[Any]], only: str = "TRUE"
) -> None:
    """Delete the rows with these keys, given column by column, if they also meet the SQL in `only`."""
    if not len(next(iter(keys.values()))):
        return
    if connection.dialect.name == "sqlite":
        match = " AND ".join(f'"{name}" = ?' for name in keys)
        rows = list(zip(*keys.values(), strict=True))
        connection.exec_driver_sql(f"DELETE FROM {table.name} WHERE {match} AND {only}", rows)
    else:
        source, parameters = _unnest(connection, table, keys)
        statement = f"DELETE FROM {table.name} WHERE ({_quoted(keys)}) IN ({source}) AND {only}"
        connection.exec_driver_sql(statement, parameters)


def rows_of(connection: Connection, statement: Any) -> list[Any]:
    """The result of a query as the driver's own tuples, which come several times faster than Rows."""
    with connection.execute(statement) as result:
        cursor: Any = result.cursor
        return cursor.fetchall()


def columns_of(connection: Connection, statement: Any) -> list[Sequence[Any]]:
    """The result of a query, column by column."""
    return list(zip(*rows_of(connection, statement), strict=True)) or [()] * len(statement.selected_columns)


def _quoted(names: Collection[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _braced(json_array: str) -> str:
    return f"{{{json_array[1:-1]}}}"


@cache
def _placeholders(width: int, rows: int) -> str:
    return ",".join([f"({','.join('?' * width)})"] * rows)


def _insert_as_values(connection: Connection, start: str, end: str, columns: list[Sequence[Any]]) -> None:
    flat: list[Any] = [None] * (len(columns) * len(columns[0]))
    for place, column in enumerate(columns):
        flat[place :: len(columns)] = column
    done = 0
    for rows in _ROWS_A_STATEMENT:
        if (size := rows * len(columns)) > _MOST_PARAMETERS:
            continue
        groups = [tuple(flat[at : at + size]) for at in range(done, len(flat) - size + 1, size)]
        if groups:
            connection.exec_driver_sql(f"{start} VALUES {_placeholders(len(columns), rows)} {end}", groups)
        done += size * len(groups)


def _copy(connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]]) -> None:
    """SQLAlchemy has no COPY, so psycopg's errors are given the classes that it would give them."""
    statement = f"COPY {table.name} ({_quoted(columns)}) FROM STDIN (FORMAT BINARY)"
    kinds = [table.c[name].type.compile(connection.dialect).partition(" COLLATE")[0] for name in columns]
    driver: Any = connection.connection.driver_connection
    try:
        with driver.cursor() as cursor, cursor.copy(statement) as copy:
            copy.set_types([kind.lower() for kind in kinds])
            for row in zip(*columns.values(), strict=True):
                copy.write_row(row)
    except driver.Error as error:
        raise DBAPIError.instance(statement, None, error, driver.Error) from error


def _unnest(
    connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]]
) -> tuple[str, tuple[str, ...]]:
    arrays = [_array(connection, table.c[name].type, values) for name, values in columns.items()]
    return f"SELECT * FROM unnest({', '.join(sql for sql, _ in arrays)})", tuple(text for _, text in arrays)


def _array(connection: Connection, kind: Any, values: Sequence[Any]) -> tuple[str, str]:
    """An SQL expression for a PostgreSQL array, with its parameter. JSON is far quicker to write."""
    encoded = msgspec.json.encode(values).decode()
    if isinstance(kind, LargeBinary):
        return "ARRAY(SELECT decode(json_array_elements_text(%s::json), 'base64'))", encoded
    if isinstance(kind, Text):
        return "ARRAY(SELECT json_array_elements_text(%s::json))", encoded
    return f"%s::{kind.compile(connection.dialect)}[]", _braced(encoded)
