import asyncio

from messaging.queues.lanes import Lanes


async def test_a_lane_whose_clean_up_fails_still_stops():
    begun = []

    async def step(lane):
        begun.append(lane)
        try:
            await asyncio.Event().wait()
        finally:
            raise OSError("the disk is full")

    lanes = Lanes(step)
    lanes.wake("a")

    await lanes.drain(0.01)

    assert (begun, len(lanes)) == (["a"], 0)
