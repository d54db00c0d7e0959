"""What `explain` answers, and how it is put into words."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sketchwise.core.sketch import Sketch
from sketchwise.recognition.classify import Recognition

EvidenceKind = Literal["activation", "removal"]
NOTABLE = 0.1  # nats; less evidence than this is not worth a mention
ALSO_FROM = 1 / 3  # the next part is named too if it gives this share of the strongest one's evidence


class Part(NamedTuple):
    """All the ink of one name: both ears are one part."""

    label: str
    strokes: tuple[int, ...]  # those that lie mostly in this part
    spans: tuple[tuple[int, int, int], ...]  # all its ink: stroke, first point and last point
    confidence: float


class Branch(NamedTuple):
    """A label, with what each part says for it (above 0) or against it (below 0), in nats, strongest first."""

    label: str
    confidence: float
    evidence: dict[str, float]


@dataclass(frozen=True)
class Explanation(Recognition):
    """The guesses that `recognize` gives, with the sketch's parts and their evidence."""

    parts: tuple[Part, ...]  # empty if the sketch is outside the classes that have part names
    parts_of: str | None  # the class whose part names these are
    tree: tuple[Branch, ...]  # the label being explained, then its rivals
    evidence_by: EvidenceKind
    sketch: Sketch = field(repr=False, compare=False)

    @property
    def sentence(self) -> str:
        label, chance, evidence = self.tree[0]
        opening = f"{'Perhaps' if self.unsure else 'Recognised as'} {self.label} ({self.confidence:.0%})"
        if label != self.label:
            opening += f" rather than {label} ({chance:.0%})"
        if not self.parts:
            return f"{opening}; there are no part names for this sketch."
        subject, ranked = "it" if label == self.label else label, list(evidence.items())
        least = max(NOTABLE, ALSO_FROM * ranked[0][1])
        pro = [f"the {name}" for name, nats in ranked[:2] if nats >= least]
        clause = f"{' and '.join(pro)} speak{'s' * (len(pro) == 1)} most" if pro else "no one part speaks much"
        con = f", and the {ranked[-1][0]} speaks against it" if ranked[-1][1] <= -NOTABLE else ""
        borrowed = "" if self.parts_of == label == self.label else f" (its parts are named as for {self.parts_of})"
        return f"{opening}: {clause} for {subject}{con}{borrowed}."

    def to_json(self) -> dict[str, Any]:
        parts = [
            {"label": label, "strokes": list(strokes), "spans": list(map(list, spans)), "confidence": confidence}
            for label, strokes, spans, confidence in self.parts
        ]
        branches = [
            {
                "label": label,
                "confidence": confidence,
                "parts": [{"label": name, "evidence": nats} for name, nats in evidence.items()],
            }
            for label, confidence, evidence in self.tree
        ]
        tree = {"parts_of": self.parts_of, "evidence_by": self.evidence_by, "labels": branches}
        return super().to_json() | {"parts": parts, "tree": tree, "sentence": self.sentence}

    def to_svg(self) -> str:
        """Draw the sketch coloured by part, beside its tree."""
        from sketchwise.recognition.explanation_svg import explanation_svg

        return explanation_svg(self)

    def _repr_html_(self) -> str:
        return self.to_svg()
