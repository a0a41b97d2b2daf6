"""A Ray cluster of a head without cores and two workers with one each, kept to loopback as embedded Ray is.

It prints its address and token, kills the node whose id it reads, and ends with its input.
"""

import json
import os
import sys

from ray.cluster_utils import Cluster

from greenband.platform.embedded import bare_nodes, confinement

if __name__ == "__main__":
    with confinement(), bare_nodes():
        cluster = Cluster(shutdown_at_exit=False)
        cluster.add_node(num_cpus=0)
        workers = [cluster.add_node(num_cpus=1) for _ in range(2)]
        print(json.dumps({"address": cluster.address, "token": os.environ["RAY_AUTH_TOKEN"]}), flush=True)
        for line in sys.stdin:
            cluster.remove_node(next(node for node in workers if node.node_id == line.strip()), allow_graceful=False)
            workers.append(cluster.add_node(num_cpus=1))
            print("replaced", flush=True)
