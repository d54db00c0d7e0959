"""The routes. Each names its job, its options and the lane that a small body takes."""

from functools import partial
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response

from sketchwise.apps.names import names_in
from sketchwise.apps.server import description, jobs, queries
from sketchwise.apps.server.description import answers, body
from sketchwise.apps.server.lanes import Lane
from sketchwise.apps.server.routing import QuickRoute
from sketchwise.apps.server.service import Service
from sketchwise.formats.table import WRITTEN
from sketchwise.recognition.familiarity import TYPICAL


def add_routes(app: FastAPI, service: Service) -> None:
    app.router.route_class = QuickRoute

    async def reply(request: Request, lane: Lane, job: Any, options: queries.Options, **changes: Any) -> Response:
        return _response(await service.do(request, lane, job, **dict(options) | changes))

    @app.post("/api/recognize", responses=answers(description.Recognition), openapi_extra=body())
    async def recognize(request: Request, options: Annotated[queries.Recognize, Query()]) -> Response:
        """Name the sketch."""
        model, labels = service.classifier(options.model), names_in(options.labels)
        return await reply(request, service.guesses, jobs.recognize, options, model=model, labels=labels)

    @app.post("/api/segment", responses=answers(description.Segmentation, "svg"), openapi_extra=body())
    async def segment(request: Request, options: Annotated[queries.Segment, Query()]) -> Response:
        """Split every stroke into lines, arcs, circles and ellipses."""
        return await reply(request, service.strokes, jobs.segment, options)

    @app.post("/api/tidy", responses=answers(description.Tidied, *WRITTEN), openapi_extra=body())
    async def tidy(request: Request, options: Annotated[queries.Tidy, Query()]) -> Response:
        """Turn a page into clean shapes and arrows, and leave the handwriting as it is."""
        served = service.folders.get("classify")  # only a model that keeps examples has symbols to draw
        model = served if served and (served / TYPICAL).is_file() else None
        return await reply(request, service.strokes, jobs.tidy, options, model=model)

    @app.post("/api/live", responses=answers(description.Change, *WRITTEN), openapi_extra=body())
    async def live(request: Request, options: Annotated[queries.Live, Query()]) -> Response:
        """Tidy a row's last strokes, and give what changes. The row may hold `shapes`, `as_drawn` and `next_id`."""
        return await reply(request, service.strokes, jobs.live, options)

    @app.post("/api/explain", responses=answers(description.Explanation, "svg"), openapi_extra=body())
    async def explain(request: Request, options: Annotated[queries.Explain, Query()]) -> Response:
        """Name the parts, and say how they support the label."""
        model, parts = service.classifier(options.model), service.folders.get("parts")
        return await reply(request, service.strokes, jobs.explain, options, model=model, parts=parts)

    @app.post("/api/read", responses=answers(description.Contents), openapi_extra=body(many=True))
    async def read(request: Request, options: Annotated[queries.Read, Query()]) -> Response:
        """Give the strokes in a file. Those of a picture are traced."""
        return await reply(request, service.strokes, jobs.read, options)

    @app.post("/api/convert", responses=answers(None, *WRITTEN), openapi_extra=body(many=True))
    async def convert(request: Request, options: Annotated[queries.Convert, Query()]) -> Response:
        """Write sketches as they were drawn, in another format."""
        return await reply(request, service.strokes, jobs.convert, options)

    @app.post("/api/sonify", responses=answers(None, "wav"), openapi_extra=body(), response_class=Response)
    async def sonify(request: Request, options: Annotated[queries.Sonify, Query()]) -> Response:
        """Play the sketch from left to right: height is pitch, and ink is loudness."""
        return await reply(request, service.strokes, jobs.sonify, options)

    @app.post("/api/generate", responses=answers(description.Drawn), openapi_extra=body(required=False))
    async def generate(request: Request, options: Annotated[queries.Generate, Query()]) -> Response:
        """Draw new sketches, or finish the one in the body: its strokes come first, unchanged."""
        return await reply(request, service.strokes, jobs.generate, options, model=service.folders.get("generate"))

    @app.post("/api/train", responses=answers(description.Taught), openapi_extra=body(many=True), response_model=None)
    async def train(request: Request, options: Annotated[queries.Train, Query()]) -> dict[str, Any]:
        """Learn symbols from a few labelled examples of each. The model is held in memory only."""
        model = await service.do(request, service.files, jobs.train, **dict(options))
        return {"model": service.keep(model), "labels": model.labels, "accuracy": model.accuracy}

    @app.get("/api/models/{model}", responses=answers(None, "zip"), response_class=Response)
    async def download_model(model: str) -> Response:
        """Give a taught model's folder as a zip archive."""
        with service.files.place() as lane:
            return _response(await lane.run(partial(jobs.zipped, service.taught(model))))

    @app.delete("/api/models/{model}", status_code=204, responses={"4XX": answers(None)["4XX"]})
    async def forget_model(model: str) -> None:
        """Drop a taught model."""
        service.forget(model)

    @app.get("/api/labels", responses=answers(description.Labels))
    async def labels(options: Annotated[queries.Labels, Query()]) -> Response:
        """List what a model can name or draw."""
        model = service.folders.get(options.job) if options.model is None else service.taught(options.model)
        with service.guesses.place() as lane:
            return _response(await lane.run(partial(jobs.labels, model, options.job)))

    @app.get("/api/health", responses=answers(description.Health), response_model=None)
    async def health() -> dict[str, Any]:
        """Answer once the models are loaded."""
        await service.ready.wait()
        return {"status": "ok", "warm": service.warm}


def _response(reply: jobs.Reply) -> Response:
    headers = {"content-disposition": f'attachment; filename="{reply.file_name}"'} if reply.file_name else None
    return Response(reply.content, headers=headers, media_type=reply.media_type)
