"""Learning SRA: K-means centres of the parts' features start a dictionary, which sparse coding then refines."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.sketches import Sketches
from sketchwise.learning.calibration import best_temperature
from sketchwise.learning.fitting import layer_of
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.part_cnn import Studied, study
from sketchwise.recognition.embedding import unit_length
from sketchwise.recognition.methods.sra import CODER, EXAMPLES, Coder, sparse_codes
from sketchwise.recognition.model import Model, packed
from sketchwise.recognition.part_features import Seen


@dataclass(frozen=True)
class CodingSettings:
    dimensions: int = 96  # that the CNN's features are reduced to
    atoms: int = 192  # at most; never more than one for every two parts
    sparsity: float = 0.1  # the lasso's penalty, on features of length 1
    rounds: int = 8  # of coding and then updating the dictionary
    sample: int = 6000  # of parts, and of whole sketches, that the dictionary is learnt from
    freedom: float = 30.0  # of the classifier: scikit-learn's C
    examples: int = 3  # kept for each atom


SETTINGS = CodingSettings()


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    studied = study(sketches, options)
    seen = studied.seen()
    coder, leaves = learnt_coder(seen, studied.parts.leaves, options.method == "sparse-coding", options.seed)
    weights, biases = classifier_on(coder.codes(seen), studied.classes)
    temperature = 1.0
    if valid:
        scores = coder.codes(studied.predicted(valid, wholes=True)) @ weights + biases
        temperature = best_temperature(scores, classes_of(valid, studied.base.labels)[1])
    atoms, examples = _described(studied, coder.reduced(seen.features) @ coder.dictionary.T, leaves)
    files = {CODER: packed(**coder._asdict(), weights=weights, biases=biases), EXAMPLES: examples}
    return studied.model(files, atoms=atoms, temperature=temperature)


def learnt_coder(seen: Seen, leaves: Indexes, at_random: bool, seed: int) -> tuple[Coder, Indexes]:
    """Return the coder, and the leaf that each atom is named after. `at_random` is the baseline without K-means."""
    rng = np.random.default_rng(seed)
    some = rng.permutation(len(leaves))[: SETTINGS.sample]
    features = np.vstack([seen.features[some], rng.permutation(seen.wholes)[: SETTINGS.sample]])
    pca = PCA(min(SETTINGS.dimensions, *features.shape), svd_solver="covariance_eigh").fit(features)
    count = int(np.clip(len(some) // 2, 2, SETTINGS.atoms))
    start = unit_length(rng.normal(size=(count, pca.n_components_)).astype(np.float32))
    coder = Coder(pca.mean_, pca.components_.T, start, np.array(SETTINGS.sparsity))
    signals = coder.reduced(features)
    parts = signals[: len(some)]
    if not at_random:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # copies of one part are no fault
            start = unit_length(KMeans(count, random_state=seed).fit(parts).cluster_centers_)
    dictionary = refined(start, signals)
    # An atom keeps the name of the parts that it started among; a random one is named for where it ended.
    likeness = parts @ (dictionary if at_random else start).T
    votes = np.zeros((count, leaves.max() + 1))
    np.add.at(votes, (likeness.argmax(1), leaves[some]), 1)
    votes[np.arange(count), leaves[some][likeness.argmax(0)]] += 0.5
    return coder._replace(dictionary=dictionary), votes.argmax(1)


def refined(dictionary: Floats, signals: Floats) -> Floats:
    """Alternate between coding the signals and moving each atom to its best place (Mairal et al., 2009)."""
    dictionary = dictionary.copy()
    for _ in range(SETTINGS.rounds):
        codes = sparse_codes(signals, dictionary, SETTINGS.sparsity)
        overlaps, pulls = codes.T @ codes, codes.T @ signals
        for atom in np.flatnonzero(overlaps.diagonal() > 1e-8):
            dictionary[atom] = unit_length(
                dictionary[atom] + (pulls[atom] - overlaps[atom] @ dictionary) / overlaps[atom, atom]
            )
    return dictionary


def classifier_on(codes: Floats, classes: Indexes) -> tuple[Floats, Floats]:
    """Return the weights, (features, classes), and the biases of a logistic regression."""
    return layer_of(LogisticRegression(C=SETTINGS.freedom, max_iter=1000, class_weight="balanced").fit(codes, classes))


def _described(studied: Studied, likeness: Floats, leaves: Indexes) -> tuple[list[dict[str, Any]], bytes]:
    """Return each atom's names and the ids of its nearest examples, and the ink of those."""
    names = [(label, part) for label, parts in studied.tree.items() for part in parts]
    ids = np.repeat(np.array(studied.sketches.ids, object), np.diff(studied.parts.starts))
    atoms, chosen = [], []
    for atom, leaf in enumerate(leaves):
        alike = np.flatnonzero(studied.parts.leaves == leaf)
        chosen.append(nearest := alike[np.argsort(-likeness[alike, atom])[: SETTINGS.examples]])
        atoms.append({"label": names[leaf][0], "part": names[leaf][1], "examples": ids[nearest].tolist()})
    ink = studied.parts.ink.take(np.concatenate(chosen))
    return atoms, packed(points=ink.points, stroke_starts=ink.stroke_starts, sketch_starts=ink.sketch_starts)
