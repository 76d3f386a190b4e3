"""What a user can say about the input when its shape does not tell."""

from dataclasses import dataclass, field
from typing import Any, Literal

Format = Literal["jsonl", "json", "csv", "text", "parquet"]
DateOrder = Literal["day-first", "month-first"]


def _option(description: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": description})


@dataclass(frozen=True)
class ReadOptions:
    """Fields are named as in the input; `a.b` reaches into a nested object, and "" means no such field."""

    text_field: str | None = _option("The field or column that holds the text; a.b for a nested one.")
    id_field: str | None = _option("The field that holds the post's id; '' to identify posts by content.")
    time_field: str | None = _option("The field that holds the post's time; '' to ignore times.")
    author_field: str | None = _option("The field that holds the author; '' to ignore it.")
    language_field: str | None = _option("The field that holds the language; '' to ignore it.")
    tags_field: str | None = _option("A field that lists hashtags to count beside those in the text.")
    pass_through: tuple[str, ...] = _option("Input fields to copy to the output.", ())
    languages: tuple[str, ...] = _option(
        "Keep only posts in these languages, such as en; und keeps posts that state none.", ()
    )
    format: Format | None = field(
        default=None, metadata={"help": "The format, if the content does not tell."}
    )
    encoding: str | None = _option("The input's encoding, such as cp1252, if it is not Unicode.")
    delimiter: str | None = _option("The character between a table's cells.")
    columns: tuple[str, ...] = _option("The column names of a table that has no header.", ())
    date_order: DateOrder | None = field(
        default=None, metadata={"help": "How to read a date such as 01/02/2024."}
    )
    timezone: str = _option("The zone of times that state none, such as Europe/Berlin.", "UTC")
