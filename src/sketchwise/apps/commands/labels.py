from sketchwise.apps.options import AsJson, ModelFolder
from sketchwise.apps.terminal import print_json, printable


def command(model: ModelFolder = None, as_json: AsJson = False) -> None:
    """List the labels that a model knows."""
    import sketchwise as sw

    labels = sw.load_model(model).labels
    if as_json:
        print_json({"label": label} for label in labels)
    else:
        print("\n".join(map(printable, labels)))
