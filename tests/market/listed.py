"""The real list of securities."""

from functools import cache

from market.feeds.nepse_replies import Listing
from market.symbols.names import Names
from tests.shared import shared_json


@cache
def real_securities():
    return [Listing.model_validate(row).security() for row in shared_json("market/securities.json")]


@cache
def real_names():
    return Names(real_securities())
