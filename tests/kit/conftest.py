import asyncio

import pytest

from toolcourse.kit import arun_tools, run_tools


def inside_a_loop(*args, **options):
    async def notebook():
        return run_tools(*args, **options)

    return asyncio.run(notebook())


def awaited(*args, **options):
    return asyncio.run(arun_tools(*args, **options))


@pytest.fixture(scope="module", params=[run_tools, inside_a_loop, awaited])
def runner(request):
    return request.param
