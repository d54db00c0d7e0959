"""The method table. A method is one row here, a module that fits and a module that predicts.

`learning.methods.<fits>` has `fit(sketches, valid, options) -> Model`. `recognition.methods.<predicts>` has
`load(model)`; for the job "classify" that returns a `Classifier`. `valid` may be empty. `train` measures the model
on it, unless `fit` has set `accuracy` already.
"""

from typing import Literal, NamedTuple

Job = Literal["classify", "parts", "generate"]


class Method(NamedTuple):
    job: Job
    fits: str
    predicts: str
    scores_itself: bool = False  # learns from every sketch, and cross-validates; the others are given some held out


METHODS = {
    "compact": Method("classify", "compact", "network"),
    "parts": Method("parts", "parts", "parts"),
    "semantic-tree": Method("classify", "semantic_tree", "semantic_tree"),
    "sra": Method("classify", "sra", "sra"),
    "strokes": Method("generate", "strokes", "strokes"),
    "ngram-1d": Method("generate", "ngram", "ngram"),
    "ngram-2d": Method("generate", "ngram", "ngram"),
    "autoencoder": Method("generate", "autoencoder", "decoder"),
    "deep-autoencoder": Method("generate", "autoencoder", "decoder"),
    "conv-autoencoder": Method("generate", "autoencoder", "decoder"),
    "gan": Method("generate", "gan", "decoder"),
    "encoder": Method("classify", "encoder", "network"),
}
