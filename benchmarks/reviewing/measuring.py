"""The client and the clocks, which are the same for both products."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from statistics import median

import httpx2
import psutil

REVIEWERS = 8
PAGE, PAGES = 30, 20
IMPORTS = 3
PASSWORD = "only-for-this-benchmark"


def client(url: str) -> httpx2.Client:
    """A connection for each request: Label Studio's server can stall for 40 ms on one that is kept."""
    limits = httpx2.Limits(max_keepalive_connections=0)
    return httpx2.Client(base_url=url, limits=limits, timeout=1800, trust_env=False)


@dataclass
class Cost:
    seconds: float = 0
    cpu: float = 0
    """Of all the product's processes, PostgreSQL's among them."""

    def each(self, count: int) -> "Cost":
        return Cost(self.seconds / count, self.cpu / count)


def typical(loads: Iterable[tuple[int, Cost]]) -> tuple[int, Cost]:
    """What the last import made, and the median cost. One import's time varies by a half between runs."""
    made, costs = zip(*loads, strict=True)
    return made[-1], Cost(median(cost.seconds for cost in costs), median(cost.cpu for cost in costs))


@dataclass
class Download:
    body: bytes
    cost: Cost
    first_byte: float
    growth: float
    """The most that the servers' memory rose, in MB."""


@dataclass
class Meter:
    roots: Sequence[psutil.Process]
    servers: Sequence[psutil.Process]

    @contextmanager
    def timing(self) -> Iterator[Cost]:
        cost, cpu, began = Cost(), self._cpu(), time.perf_counter()
        yield cost
        cost.seconds = time.perf_counter() - began
        cost.cpu = self._cpu() - cpu

    def cycles(self, reviewers: Sequence[Callable[[], int | None]], most: int) -> tuple[Cost, list[int]]:
        """All at once, each reviews until it has done `most` or gets none. Also gives what was reviewed."""

        def work(review: Callable[[], int | None]) -> list[int]:
            done: list[int] = []
            while len(done) < most and (item := review()):
                done.append(item)
            assert len(set(done)) == len(done), "One person was given an item twice."
            return done

        with self.timing() as cost, ThreadPoolExecutor(len(reviewers)) as pool:
            reviewed = [item for done in pool.map(work, reviewers) for item in done]
        return cost.each(len(reviewed)), reviewed

    def pages(self, web: httpx2.Client, paths: Sequence[str], rows: Callable[[httpx2.Response], int]) -> Cost:
        """The median time, and the mean CPU time."""
        web.get(paths[0])
        with self.timing() as cost:
            replies = [web.get(path).raise_for_status() for path in paths]
        assert {rows(reply) for reply in replies} == {PAGE}, [rows(reply) for reply in replies]
        return Cost(median(reply.elapsed.total_seconds() for reply in replies), cost.cpu / len(paths))

    def download(self, web: httpx2.Client, path: str) -> Download:
        memory, ended = [self._memory()], threading.Event()

        def sample() -> None:
            while not ended.wait(0.05):
                memory.append(self._memory())

        threading.Thread(target=sample, daemon=True).start()
        with self.timing() as cost:
            began = time.perf_counter()
            with web.stream("GET", path) as reply:
                chunks = reply.raise_for_status().iter_bytes()
                first, waited = next(chunks), time.perf_counter() - began
                body = b"".join([first, *chunks])
        ended.set()
        return Download(body, cost, waited, (max(memory) - memory[0]) / 2**20)

    def _memory(self) -> int:
        return sum(server.memory_info().rss for server in self.servers)

    def _cpu(self) -> float:
        total = 0.0
        for root in self.roots:
            for process in [root, *root.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    total += sum(process.cpu_times()[:4])  # with that of its children that have ended
        return total


@dataclass
class Figures:
    load: Cost
    load_singles: Cost
    alone: Cost
    together: Cost
    page: Cost
    html_page: Cost
    export: Download


def spread(size: int) -> list[int]:
    """The numbers, from 0, of the pages to ask for: evenly from the list's start to its end."""
    return [n * (size // PAGE) // PAGES for n in range(PAGES)]


def turns(size: int) -> tuple[int, int, int]:
    """How many items each reviewer grades untimed, one grades alone, and each grades with the others."""
    return min(5, size // 100), min(50, size // 20), min(50, size // 20)
