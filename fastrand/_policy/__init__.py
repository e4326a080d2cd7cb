"""Policies: trees of ops, coins and picks.

A `Transform` flattens itself into a `Program`. One kernel draws a `Plan` from that, which says
which ops run on each row. `pixels` then runs built-in ops on images, and `rows` mixes in Python
callables.
"""

from fastrand._policy.plan import Plan
from fastrand._policy.subpolicy import RandomSelectSubpolicy

__all__ = ["Plan", "RandomSelectSubpolicy"]
