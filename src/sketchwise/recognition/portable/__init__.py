"""A recogniser as one ONNX file, from pen points to an answer, that runs without Python."""
