"""A backlog's steps on a Dask cluster.

A step leaves as its job, a git bundle of its files, and its worktree's receipts. The worker rebuilds the worktree, does
the step, and sends the same back. No step depends on what a worker has kept, so any worker can repeat one.
"""
