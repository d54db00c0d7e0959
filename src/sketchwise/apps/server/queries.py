"""Each route's options, named as on the command line. None is a path, and an unknown one is refused."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from sketchwise.apps.server.settings import MOST_SKETCHES
from sketchwise.formats.table import WRITTEN
from sketchwise.recognition.methods import Job

MOST_GENERATED, LAST_INDEX, LAST_SEED = 32, 1_000_000, 2**32 - 1
REPEATABLE = {"labels"}  # options that are lists; of any other, the last one given counts

Written = Literal[WRITTEN]  # type: ignore[valid-type]
Taught = Annotated[str | None, Field(description="A name that /api/train gave. Default: the served model.")]
Length = Annotated[str | None, Field(max_length=40)]
AsSvg = Annotated[Literal["svg"] | None, Field(description="Answer with a picture of the result.")]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class OfOne(Options):
    index: int | None = Field(None, ge=0, le=LAST_INDEX, description="Which sketch, if the body holds several.")


class Recognize(OfOne):
    model: Taught = None
    top: int = Field(5, ge=1, description="How many guesses to give.")
    labels: list[str] | None = Field(None, description="Choose among these only.", examples=[["cat,dog"]])


class Segment(OfOne):
    method: str | None = Field(None, description="Default: learned.", examples=["learned", "segsgeo"])
    format: AsSvg = None


class Tidy(OfOne):
    sensitivity: float = Field(0.5, ge=0, le=1, description="Low changes only what is certain.")
    grid: Length = Field(None, description="Snap to a grid: 20 in the input's coordinates, or 5mm.", examples=["20"])
    width: Length = Field(None, description="The outline's real width.", examples=["80mm"])
    ruling: Length = Field(None, description="The side of the squares on photographed paper, such as 5mm.")
    units: Literal["mm", "in"] = "mm"
    shapes_only: bool = Field(False, description="Leave notes and other ink out of the file.")
    format: Written | None = Field(None, description="Answer with the tidied page as a file.")


class Live(OfOne):
    new: int = Field(1, ge=0, le=LAST_INDEX, description="How many strokes, at the end of the drawing, are new.")
    sensitivity: float = Field(0.5, ge=0, le=1, description="Low changes only what is certain.")
    grid: float | None = Field(None, gt=0, description="Snap new shapes to a grid, in the input's coordinates.")
    format: Written | None = Field(None, description="Answer with the whole page as a file.")


class Explain(OfOne):
    model: Taught = None
    label: str | None = Field(None, description="Explain this label, not the best guess.", examples=["cat"])
    removal: bool = Field(False, description="Weigh each part by rubbing it out; slower.")
    format: AsSvg = None


class Convert(OfOne):
    format: Written
    simplify: bool = Field(False, description="Normalise as Quick, Draw! does.")


class Read(Options):
    index: int = Field(0, ge=0, le=LAST_INDEX, description="The first sketch to give.")
    count: int = Field(1, ge=1, le=MOST_SKETCHES)


class Sonify(OfOne):
    seconds: float = Field(3.0, description="From 0.1 to 60.")


class Generate(OfOne):
    label: str | None = Field(None, description="Default: what the body looks like, or anything.", examples=["cat"])
    n: int = Field(1, ge=1, le=MOST_GENERATED)
    temperature: float | None = Field(None, description="Lower is tidier, higher is wilder.")
    seed: int | None = Field(None, ge=0, le=LAST_SEED)


class Train(Options):
    seed: int = Field(0, ge=0, le=LAST_SEED)
    rotate: bool = Field(False, description="A symbol means the same however it is turned.")
    mirror: bool = Field(False, description="A symbol means the same when mirrored.")


class Labels(Options):
    model: Taught = None
    job: Job = Field("classify", description="What can be named, what has named parts, or what can be drawn.")
