// All that a page needs to run a file made by `sketchwise export`.
import * as ort from "./node_modules/onnxruntime-web/dist/ort.wasm.min.mjs";

/** Return a function from strokes, each a list of [x, y], to guesses with the likeliest first. */
export async function loadRecognizer(url) {
  const session = await ort.InferenceSession.create(url);
  return async (strokes) => {
    const rows = strokes.flatMap((stroke, number) => stroke.flatMap(([x, y]) => [x, y, number]));
    const points = new ort.Tensor("float32", rows, [rows.length / 3, 3]);
    const { probabilities, labels, unsure } = await session.run({ points });
    const guesses = labels.data.map((label, at) => ({ label, confidence: probabilities.data[at] }));
    return { guesses: guesses.sort((a, b) => b.confidence - a.confidence), unsure: Boolean(unsure.data[0]) };
  };
}
