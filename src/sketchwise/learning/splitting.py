"""Deciding which sketches to learn from and which to hold out."""

from pathlib import PurePath

import numpy as np

from sketchwise.core.arrays import Flags, Indexes
from sketchwise.core.errors import InputError
from sketchwise.core.sketch import Info
from sketchwise.core.sketches import Sketches
from sketchwise.learning.feature_cache import ink_digest
from sketchwise.learning.options import classes_of

MOST_HELD_OUT = 10_000  # more would measure no better, unless there are thousands of classes


def ranks_within(classes: Indexes, order: Indexes | None = None) -> Indexes:
    """Number each class's members from 0, in the order given.

    >>> ranks_within(np.array([7, 3, 7, 7, 3]))
    array([0, 0, 1, 2, 1])
    """
    order = np.arange(len(classes)) if order is None else order
    grouped = order[np.argsort(classes[order], kind="stable")]
    ranks = np.empty(len(classes), np.int64)
    ranks[grouped] = np.arange(len(classes)) - classes[grouped].searchsorted(classes[grouped])
    return ranks


def originals(sketches: Sketches) -> Indexes:
    """Return, for each sketch, the place of the first one with exactly its ink: its own, unless it is a copy."""
    firsts: dict[bytes, int] = {}
    return np.array([firsts.setdefault(ink_digest(sketch), at) for at, sketch in enumerate(sketches)], np.int64)


def held_out(sketches: Sketches, share: float, seed: int) -> Flags:
    """Choose about that share of each class."""
    classes = classes_of(sketches)[1] + 1  # the unlabelled count as one more class
    wanted = how_many_held_out(np.bincount(classes), min(share, MOST_HELD_OUT / len(classes)))
    return ranks_within(classes, np.random.default_rng(seed).permutation(len(classes))) < wanted[classes]


def how_many_held_out(sizes: Indexes, share: float) -> Indexes:
    """Return that share of each class's size, but at least one of three or more, and never the last."""
    return np.minimum(np.maximum(np.round(sizes * share).astype(np.int64), (sizes >= 3) & (share > 0)), sizes - 1)


def sample_of_each(classes: Indexes, most: int, seed: int) -> Flags:
    """Choose all, or if there are more than `most`, a like share of each class, and at least two of it."""
    wanted = np.maximum(np.bincount(classes) * most / len(classes), 2)
    return ranks_within(classes, np.random.default_rng(seed).permutation(len(classes))) < wanted[classes]


def folds_of(sketches: Sketches, folds: int, group_by: str | None, seed: int) -> tuple[Indexes, str]:
    """Return each sketch's fold, and the rule in words. Each class is spread over the folds as evenly as can be."""
    labels, classes = classes_of(sketches)
    if group_by:
        groups = np.unique([_group(info, group_by) for info in sketches.infos], return_inverse=True)[1]
        if groups.max() + 1 < folds:
            raise InputError(f"{folds} folds need as many values of {group_by!r}, and there are {groups.max() + 1}")
        return _dealt_in_groups(classes, groups, folds, seed), f"by {group_by}"
    if (sizes := np.bincount(classes)).min() < 2 or len(classes) < folds:
        raise InputError(
            f"{labels[sizes.argmin()]!r} has only {sizes.min()} of the {len(classes)} sketches: "
            f"{folds} folds need {folds} sketches in all, and two of each class"
        )
    names = [PurePath(name or "").stem for name in sketches.ids]
    if all(name.isdecimal() and len(name) < 40 for name in names):
        numbered = np.array([int(name) % folds for name in names])
        counts = np.bincount(classes * folds + numbered, minlength=len(labels) * folds).reshape(-1, folds)
        if np.ptp(counts, axis=1).max() <= 1 and counts.any(0).all():
            return numbered, f"by id mod {folds}"
    ranks = ranks_within(classes, np.random.default_rng(seed).permutation(len(classes)))
    return (ranks + (np.cumsum(sizes) - sizes)[classes]) % folds, "at random within each class"


def _group(info: Info, field: str) -> str:
    if info.fields.get(field) is not None:
        return str(info.fields[field])
    if field == "source" and info.source:
        return info.source
    if field == "prefix" and info.id:
        return PurePath(info.id).stem.rsplit("-", 1)[0]
    known = ", ".join([*info.fields, "source", "prefix"])
    raise InputError(f"{info.id or 'a sketch'} has no field {field!r} to group by; there are: {known}")


def _dealt_in_groups(classes: Indexes, groups: Indexes, folds: int, seed: int) -> Indexes:
    """Give each group, largest first, to the fold that has least of its classes so far."""
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    shuffled = [members[at] for at in np.random.default_rng(seed).permutation(len(members))]
    counts, fold_of = np.zeros((folds, classes.max() + 1), np.int64), np.empty(len(classes), np.int64)
    for group in sorted(shuffled, key=len, reverse=True):
        fold_of[group] = fold = np.lexsort((counts.sum(1), counts[:, classes[group]].sum(1)))[0]
        np.add.at(counts[fold], classes[group], 1)
    return fold_of
