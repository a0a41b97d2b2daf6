# A Ray cluster on AWS, for `ray up cluster.yaml`. See docs/clusters.md.
# First build the wheel that it installs: python -m pip wheel --no-deps --wheel-dir dist .
#
# `ray up` sends your token (~/.ray/auth_token, made if missing) to every node. Its security group admits only SSH,
# and the dashboard listens on the head's loopback: reach it with `ray dashboard cluster.yaml`.
cluster_name: greenband
max_workers: 4
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

docker:
  image: rayproject/ray:2.61.0-py311-cpu
  container_name: greenband
  run_options: [--env RAY_AUTH_MODE=token, --env RAY_USAGE_STATS_ENABLED=0]

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # its cores are left to the command, which scores the results in SUMO
    node_config:
      InstanceType: c7a.2xlarge
  worker:
    min_workers: 1
    max_workers: 4
    resources: {}
    node_config:
      InstanceType: c7a.4xlarge
      # IamInstanceProfile: {Name: ...}  # one that may read and write the bucket in storage=
      InstanceMarketOptions: {MarketType: spot}

file_mounts:
  ~/greenband/dist: dist
  ~/greenband/constraints.txt: constraints.txt

setup_commands:
  - sudo apt-get update && sudo apt-get install -y libgl1 libxext6 libxrender1 libatomic1
  - pip install --no-deps torch==2.13.0+cpu --index-url https://download.pytorch.org/whl/cpu
  - pip install --constraint ~/greenband/constraints.txt ~/greenband/dist/greenband-0.1.0-py3-none-any.whl

head_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --head --port=6379 --dashboard-host=127.0.0.1 --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
