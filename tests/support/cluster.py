"""A real Ray cluster of two nodes on loopback. Prints its address and its nodes' processes, and ends with its input."""

import json
import os
import sys

LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
"""The first keeps Ray to 127.0.0.1 on every system."""
PATIENT = {
    "RAY_worker_niceness": "0",
    "RAY_worker_register_timeout_seconds": "300",
    "RAY_health_check_failure_threshold": "100",
}
"""On a busy machine, Ray would starve its workers, give up on those that start slowly, and take a node for dead."""

if __name__ == "__main__":
    os.environ |= LOOPBACK | PATIENT
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # Even with the dashboard and usage reports off, this process would ask the clouds' metadata addresses where it is.
    Node.start_api_server = lambda *_, **__: None
    cluster = Cluster()
    options = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_log_monitor": False}
    nodes = [
        cluster.add_node(**options, include_dashboard=False, no_monitor=True),
        cluster.add_node(**options),
    ]
    raylets = [node.all_processes["raylet"][0].process.pid for node in nodes]
    print(json.dumps({"address": cluster.address, "raylets": raylets}), flush=True)
    sys.stdin.read()
    cluster.shutdown()
