"""Many phones make a recorded visit at once, each with an empty cache and six connections."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass

import aiohttp

from benchmarks.chromium import Fetch


@dataclass(frozen=True)
class Replayed:
    seconds: float
    is_refused: bool  # any of its fetches failed, or was told to ask again


def replay(port: int, fetches: Sequence[Fetch], phones: int) -> list[Replayed]:
    async def everyone() -> list[Replayed]:
        start = time.perf_counter()
        return await asyncio.gather(*(_one_phone(port, fetches, start) for _ in range(phones)))

    return asyncio.run(everyone())


async def _one_phone(port: int, fetches: Sequence[Fetch], start: float) -> Replayed:
    tasks: list[asyncio.Task[bool]] = []
    own = {"x-page": secrets.token_hex(16)}

    async def is_served(fetch: Fetch) -> bool:
        for earlier in fetch.after:
            await tasks[earlier]
        asked = session.request(
            fetch.method, fetch.path, headers=fetch.headers | own, data=fetch.body
        )
        try:
            async with asked as response:
                body = await response.read()
        except aiohttp.ClientError as error:
            print(f"{fetch.path}: {error!r}")
            return False
        if response.content_type != "text/event-stream":
            return response.status < 429
        return b'data: {"type": "result"' in body

    async with aiohttp.ClientSession(
        f"http://127.0.0.1:{port}",
        connector=aiohttp.TCPConnector(limit=6, keepalive_timeout=2),
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
    ) as session:
        tasks += [asyncio.create_task(is_served(fetch)) for fetch in fetches]
        served = await asyncio.gather(*tasks)
        return Replayed(time.perf_counter() - start, not all(served))
