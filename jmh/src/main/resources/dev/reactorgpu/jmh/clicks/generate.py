"""Takes PROCESSES OUT ROWS ROWS_IN_FILE, and writes a click log. The same sizes give the same rows."""
import itertools
import multiprocessing
import os
import random
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# Arrow's allocator then keeps freed memory, which saves the page faults of taking it again.
os.environ["MIMALLOC_PURGE_DELAY"] = "-1"

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

processes, target, rows, rows_in_file = int(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4])

# With the skew below, 100 million rows show about 22 million of their 25 million pages.
PAGES = max(1, rows // 4)
USERS = max(1, rows // 6)
SITES = 20_000
PIECES = 1 << 16
START_MICROS = 1_740_787_200_000_000  # 2025-03-01
MICROS_APART = 30 * 86_400 * 1_000_000 // rows

words = random.Random(1)


def vocabulary(count: int, consonants: str, vowels: str) -> list[str]:
    def word() -> str:
        return "".join(words.choice(consonants) + words.choice(vowels) for _ in range(words.randint(2, 4)))

    return [word() for _ in range(count)]


def pieces(known: list[str], length: int, separator: str) -> pa.Array:
    """Runs of words, whose frequencies follow Zipf's law."""
    drawn = words.choices(known, [1 / (rank + 10) for rank in range(len(known))], k=PIECES * length)
    return pa.array([separator.join(drawn[i:i + length]) for i in range(0, len(drawn), length)])


latin = vocabulary(8000, "bcdfghklmnprstvwz", "aeiou")
foreign = (vocabulary(5000, "бвгдзклмнпрстх", "аеиоуя") + vocabulary(2000, "bčdgklmñrsšßtz", "aäeéiöuü")
           + vocabulary(1000, "東京新天気地図旅行", "のはをにと"))
words.shuffle(foreign)
# The queries look for these.
latin[40], latin[90], foreign[30], foreign[500] = "garden", "review", "погода", "fähre"

HOSTS = pa.array([f"https://{words.choice(['www.', 'm.', ''])}{words.choice(latin)}{site}.example/"
                  for site in range(SITES)])
SECTIONS = pa.array(["news/", "shop/item/", "forum/thread/", "video/", "blog/2024/", "blog/2025/", "wiki/", "jobs/"])
ENDINGS = pa.array(["", "", "", "/", ".html", ".html", "?page=2", "?utm_source=mail"])
SLUGS = pieces(latin, 2, "-")
HEADLINES = pieces(foreign, 2, " ")
TERMS = pieces(foreign, 1, " ")


def unsigned(value: int) -> pa.Scalar:
    return pa.scalar(value, pa.uint64())


def scramble(numbers: pa.Array, salt: int) -> pa.Array:
    """Random-looking 64 bits. Each step can be undone, so different numbers stay different."""
    bits = pc.add(numbers.view(pa.uint64()), unsigned(salt << 48))
    for factor in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        bits = pc.multiply(bits, unsigned(factor))
        bits = pc.bit_wise_xor(bits, pc.shift_right(bits, unsigned(32)))
    return bits


def field(bits: pa.Array, shift: int, count: int) -> pa.Array:
    """A number below count, which is a power of two."""
    return pc.bit_wise_and(pc.shift_right(bits, unsigned(shift)), unsigned(count - 1))


def scaled(uniform: pa.Array, count: int) -> pa.Array:
    return pc.multiply(uniform, float(count)).cast(pa.int64(), safe=False)


def skewed(uniform: pa.Array, count: int, power: int = 3) -> pa.Array:
    """Numbers below count, of which the small ones are the popular ones."""
    product = uniform
    for _ in range(power - 1):
        product = pc.multiply(product, uniform)
    return scaled(product, count)


def site_of(pages: pa.Array) -> pa.Array:
    return skewed(pc.divide(field(scramble(pages, 1), 0, 1 << 30).cast(pa.float64()), float(1 << 30)), SITES, 4)


def url_of(pages: pa.Array) -> pa.Array:
    bits = scramble(pages, 2)
    path = pc.binary_join_element_wise(
        SLUGS.take(field(bits, 0, PIECES)), SLUGS.take(field(bits, 16, PIECES)), pages.cast(pa.string()), "-")
    return pc.binary_join_element_wise(
        HOSTS.take(site_of(pages)), SECTIONS.take(field(bits, 32, 8)), path, ENDINGS.take(field(bits, 40, 8)), "")


def title_of(pages: pa.Array) -> pa.Array:
    bits = scramble(pages, 3)
    return pc.binary_join_element_wise(
        HEADLINES.take(field(bits, 0, PIECES)), HEADLINES.take(field(bits, 16, PIECES)), " — ")


def phrase_of(searches: pa.Array) -> pa.Array:
    bits = scramble(searches, 4)
    return pc.binary_join_element_wise(HEADLINES.take(field(bits, 0, PIECES)), TERMS.take(field(bits, 16, PIECES)), " ")


def write(file: int) -> None:
    first = file * rows_in_file
    count = min(rows_in_file, rows - first)
    seeds = itertools.count(file * 1000)

    def uniform() -> pa.Array:
        return pc.random(count, initializer=next(seeds))

    def with_nulls(share: float, values: pa.Array) -> pa.Array:
        return pc.if_else(pc.less(uniform(), share), pa.scalar(None, values.type), values)

    numbers = pc.cumulative_sum(pa.repeat(1, count), start=first - 1)
    # Each row has an interval of its own, so that no two times tie.
    micros = pc.add(pc.add(pc.multiply(numbers, MICROS_APART), scaled(uniform(), MICROS_APART)), START_MICROS)
    pages = skewed(uniform(), PAGES)
    pq.write_table(
        pa.table({
            "event_id": scramble(numbers, 5).view(pa.int64()),
            "event_time": micros.view(pa.timestamp("us")),
            "user_id": with_nulls(0.02, scramble(skewed(uniform(), USERS, 2), 6).view(pa.int64())),
            "site_id": site_of(pages).cast(pa.int32()),
            "region": with_nulls(0.05, skewed(uniform(), 250).cast(pa.int16())),
            "device": with_nulls(0.01, skewed(uniform(), 6, 2).cast(pa.int8())),
            "dwell_ms": with_nulls(0.2, scaled(pc.ln(pc.subtract(1.0, uniform())), -20_000).cast(pa.int32())),
            "is_bot": with_nulls(0.03, pc.less(uniform(), 0.08)),
            "revenue": with_nulls(0.95, pc.divide(skewed(uniform(), 50_000).cast(pa.float64()), 100.0)),
            "url": url_of(with_nulls(0.01, pages)),
            "referrer": url_of(with_nulls(0.4, skewed(uniform(), PAGES, 4))),
            "title": title_of(with_nulls(0.1, pages)),
            "phrase": phrase_of(with_nulls(0.85, skewed(uniform(), PAGES // 3 + 1))),
        }),
        target / f"part-{file:05}.parquet",
        compression="zstd")


with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
    list(pool.map(write, range(-(-rows // rows_in_file))))
