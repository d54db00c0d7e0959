"""The most that one input may hold. Each is well above what people draw; docs/limits.md lists them."""

MAX_POINTS = 5_000_000  # in one sketch
MAX_COORDINATE = 1e150  # so that a squared distance is still finite
MAX_PIXELS = 80_000_000  # in one picture
MAX_NESTING = 200  # levels of JSON, XML or groups
MAX_JSON_VALUES = 40_000_000  # in one JSON file or row, counted by its commas and opening brackets
MAX_XML_ELEMENTS = 1_000_000  # in one XML file
MAX_ENTITY_LENGTH = 4096  # characters that one XML entity stands for
MAX_CHANNELS = 64  # values in one point of InkML
MAX_SVG_COPIES = 100_000  # elements of one SVG that are drawn through `use` and markers
MAX_SVG_STYLE_TESTS = 3_000_000  # tests of a CSS selector against an element, in one SVG
MAX_ROW_BYTES = 256 << 20  # one line of ndjson
MAX_UNPACKED_BYTES = 1 << 30  # one file that has to be held whole, after decompression
MAX_EXPLORED = 2_000_000  # sketches of a stream in one report, which holds them all
