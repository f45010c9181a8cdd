"""CPU for a returning user's model turn, in a large store against a small one."""

from random import Random

from benchmarks.cpu import compare_model_turns
from benchmarks.launch import MITRA, launch, new_home
from benchmarks.population import populate
from benchmarks.report import Line

_FEW = 1_000


async def measure(quick: bool) -> list[Line]:
    many = 10_000 if quick else 100_000
    with new_home() as large_home, new_home() as small_home:
        large_users = await populate(large_home, many)
        small_users = await populate(small_home, _FEW)
        async with launch(MITRA, large_home) as large, launch(MITRA, small_home) as small:
            large.users = iter(Random(0).sample(large_users, _FEW))
            small.users = iter(Random(0).sample(small_users, _FEW))
            medians = await compare_model_turns(large, small, quick)
    return [medians.line(f"stored: CPU, {many:,} users against {_FEW:,}", at_most=1.2)]
