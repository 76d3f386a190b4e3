"""Which names look like one hashtag typed in different ways."""

import re
import unicodedata

_SEPARATORS = re.compile("[_\u200c\u200d\u00b7\u30fb]|(?<=[a-z0-9])[\u30fc\u301c~]")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_PLURAL = re.compile("(?<=[a-z]{3}[a-rt-z])s$")


def skeleton(name: str) -> str:
    """A name without separators, Latin accents or a plural s. Digits count: 2020 is not 2021.

    >>> {skeleton(name) for name in ("covid19", "covid_19", "covidー19")}, skeleton("cafés")
    ({'covid19'}, 'cafe')
    """
    if not name.isascii():
        name = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", name))
    return _PLURAL.sub("", _SEPARATORS.sub("", name))
