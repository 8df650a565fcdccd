"""Threads, tasks, the inbox and the first run."""
