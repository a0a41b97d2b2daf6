"""The Python function behind each verb."""
