"""The most that one record may hold. Each limit is above what the services allow."""

MAX_RECORD_BYTES = 16 * 1024 * 1024
"""A page of 500 tweets with every expansion is one record, of a few megabytes."""
MAX_NESTING = 200
MAX_TEXT_LENGTH = 100_000
MAX_HASHTAGS = 200
MAX_COLUMNS = 2000
MAX_PAGE = 1000
"""For a page of API v2, whose tweets may each bring in the same large original."""
MAX_NAME_LENGTH = 512
"""For ids, authors and languages."""
KEPT_OF_OVERSIZED = 4096
"""So many bytes of a record past the size limit are stored, for a person to recognise it by."""

TOO_LARGE = f"the record is larger than the limit of {MAX_RECORD_BYTES >> 20} MiB"
TOO_DEEP = f"the record is nested deeper than the limit of {MAX_NESTING} levels"


class Unreadable(Exception):
    """A record is refused. The message is the reason that is stored with it."""
