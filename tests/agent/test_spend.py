from agent.model import Usage
from agent.spend import microdollars


def test_cache_writes_and_reads_have_their_own_prices():
    usage = Usage(input=1000, output=100, cache_write=2000, cache_read=10_000)

    assert microdollars("claude-sonnet-5-6", usage) == 2000 + 1000 + 5000 + 2000


def test_a_model_with_no_listed_price_is_charged_at_the_dearest():
    assert microdollars("claude-unheard-of", Usage(output=10)) == 100
