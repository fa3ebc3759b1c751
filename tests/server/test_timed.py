import asyncio
import time
from contextlib import closing

import pytest

from lineal import LinealError
from lineal.server.timed import TimedWorkers


def test_work_that_takes_too_long_is_ended_alone():
    async def run(workers):
        endless = asyncio.create_task(workers.run(sum, range(10**15)))
        await asyncio.sleep(0)
        while not endless.done():
            await workers.run(time.sleep, 0.05)
        with pytest.raises(LinealError, match="took over 1 s"):
            await endless

    with closing(TimedWorkers(1)) as workers:
        asyncio.run(run(workers))
