"""Policies at work outside their run: each job's requests and answers, and the HTTP gateway before them."""

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8080  # Ray Serve's own proxy, which a cluster's other applications use, has 8000
