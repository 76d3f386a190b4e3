"""The errors that tagtide raises on purpose."""


class TagtideError(Exception):
    """A fault that the user can put right. Its message is one line that names the cause."""


class Unavailable(TagtideError):
    """A database, broker or sink is out of reach for now; the same call may succeed later."""
