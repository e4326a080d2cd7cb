"""A seeded policy in real pools. It is a module, so that spawned workers can import it."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import fastrand as fr

TASKS = 16
INHERITED = None


def mark(row):
    return [*row, 0]


def flip(row):
    return [1 - bit for bit in row]


def seeded():
    """A policy whose result spells out 64 coins."""
    return fr.RandomSelectSubpolicy([[(mark, 1), (flip, 0.5)] * 64], rng=0)


def spell(policy, **options):
    return "".join(map(str, policy([], **options)))


def spell_inherited(_):
    return spell(INHERITED)


def spell_others(policy):
    """What must be the same in every process: a keyed draw, a checkpoint's, and that of a policy made here."""
    return spell(policy, key=1), spell(pickle.loads(pickle.dumps(policy))) == spell(policy), spell(seeded())


def draws(method):
    global INHERITED
    context, policy, INHERITED = multiprocessing.get_context(method), seeded(), seeded()
    with context.Pool(2) as pool:
        sent = ["".join(map(str, row)) for row in pool.imap(policy, [[]] * TASKS)]
        others = pool.map(spell_others, [policy] * 2, 1)
        inherited = pool.map(spell_inherited, range(TASKS), 1) if method == "fork" else []
    with ProcessPoolExecutor(1, context) as pool:
        sent += pool.map(spell, [policy] * TASKS)
        inherited += pool.map(spell_inherited, range(TASKS)) if method == "fork" else []
    return {"sent": sent, "inherited": inherited, "others": others, "here": spell_others(policy)}
