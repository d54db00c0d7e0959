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
    steps: bool = True  # trains a network step by step, which several processes can share
    streams: bool = False  # in those steps it can learn from more sketches than fit in memory


METHODS = {
    "few-shot": Method("classify", "few_shot", "few_shot", scores_itself=True, steps=False),
    "compact": Method("classify", "compact", "network", streams=True),
    "pretrained": Method("classify", "pretrained", "pretrained", steps=False, streams=True),  # if fine-tuned
    "double-channel": Method("classify", "channels", "crops"),
    "single-channel": Method("classify", "channels", "crops"),
    "alexnet": Method("classify", "channels", "crops"),
    "hog-svm": Method("classify", "kernel_svm", "kernel_svm", steps=False),
    "mkl-svm": Method("classify", "kernel_svm", "kernel_svm", steps=False),
    "sift-fisher": Method("classify", "fisher", "fisher", steps=False),
    "fv-sp": Method("classify", "fisher", "fisher", steps=False),
    "parts": Method("parts", "parts", "parts"),
    "semantic-tree": Method("classify", "semantic_tree", "semantic_tree"),
    "part-vote": Method("classify", "semantic_tree", "semantic_tree"),
    "sparse-coding": Method("classify", "sra", "sra"),
    "sra": Method("classify", "sra", "sra"),
    "strokes": Method("generate", "strokes", "strokes", streams=True),
    "ngram-1d": Method("generate", "ngram", "ngram", steps=False),
    "ngram-2d": Method("generate", "ngram", "ngram", steps=False),
    "autoencoder": Method("generate", "autoencoder", "decoder"),
    "deep-autoencoder": Method("generate", "autoencoder", "decoder"),
    "conv-autoencoder": Method("generate", "autoencoder", "decoder"),
    "gan": Method("generate", "gan", "decoder"),
    "encoder": Method("classify", "encoder", "network"),
}
