"""Extract a corpus on a Dask cluster, to the table that `bispec extract` would write.

    python dask_extract.py CORPUS TABLE.csv [--recipe NAME] [--scheduler ADDRESS]

Every worker must have bispec installed, and see the corpus at the same path.
"""

import argparse
import os

from dask.distributed import Client

import bispec


def extract_on(client: Client, corpus: str, recipe: str | None, shards: int) -> bispec.Table:
    """Each task measures one shard. Joining them checks that all are there, and measured alike."""
    tasks = [
        client.submit(bispec.extract_table, corpus, recipe, shard=f"{number}/{shards}")
        for number in range(1, shards + 1)
    ]
    return bispec.extract_table(client.gather(tasks))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=os.path.abspath)
    parser.add_argument("table")
    parser.add_argument("--recipe")
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--scheduler", help="default: a local cluster")
    arguments = parser.parse_args()
    local = {} if arguments.scheduler else {"dashboard_address": None}
    with Client(arguments.scheduler, **local) as client:
        extract_on(client, arguments.corpus, arguments.recipe, arguments.shards).save(
            arguments.table
        )
