"""Measure a corpus on a Dask cluster, and train the model that `bispec train` would write.

    python dask_train.py CORPUS RECIPE MODEL.json [--table TABLE.csv] [--scheduler ADDRESS]

Every worker must have bispec installed, and see the corpus at the same path.
"""

import argparse
import os

from dask.distributed import Client

import bispec


def measure_on(client: Client, corpus: str, recipe: str, count: int) -> list[bispec.Table]:
    """Each task measures one shard, with any degraded copies that the recipe learns from."""
    tasks = [
        client.submit(bispec.extract_table, corpus, recipe, shard=f"{number}/{count}")
        for number in range(1, count + 1)
    ]
    return list(client.gather(tasks))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=os.path.abspath)
    parser.add_argument("recipe")
    parser.add_argument("model")
    parser.add_argument("--table", help="also save the features")
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--scheduler", help="default: a local cluster")
    arguments = parser.parse_args()
    local = {} if arguments.scheduler else {"dashboard_address": None}
    with Client(arguments.scheduler, **local) as client:
        shards = measure_on(client, arguments.corpus, arguments.recipe, arguments.shards)
    # Joining the shards checks that all are there, and that they were measured alike.
    bispec.train(shards, arguments.recipe).save(arguments.model)
    if arguments.table:
        bispec.extract_table(shards).save(arguments.table)
