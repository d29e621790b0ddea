"""Sizes past which input is refused, before anything is allocated for it."""

MAX_ITEMS = 25_000
MAX_WORDS = 10_000
MAX_SENTENCE_WORDS = 64
MAX_TREE_DEPTH = 64
MAX_TREE_WORDS = 256
MAX_VALENCE = 8
MAX_GRAMMAR_LETTERS = 100_000
MAX_HIDDEN = 1_024
MAX_CODE_WIDTH = 4_096
MAX_PORTS = 8
MAX_WEIGHTS = 20_000_000
MAX_FILE_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 512 * 2**20
# A run or a lecture may unpack to so many bytes and JSON values, and so many more for each byte of its file.
# The most repetitive corpus that we could save, 25,000 rows of 64 bits, has 45 bytes and 8 values for each.
MAX_BASE_BYTES, MAX_BYTES_PER_BYTE = 32 * 2**20, 64
MAX_BASE_VALUES, MAX_VALUES_PER_BYTE = 2_000_000, 12
MAX_FIELDS = 50_000  # Of one JSON object. A sweep's results may have one for each item.
MAX_TEXT_LETTERS = 1_000_000
# As JSON: a run's transcript, curves or list of edits; and any other part that isn't its data, pictures or sweeps.
MAX_LOG_BYTES, MAX_PART_BYTES = 16 * 2**20, 2 * 2**20
MAX_SWEEPS = 1_000
MAX_SCENES = 400
MAX_PAGES, MAX_PDF_BYTES = 300, 100 * 2**20  # Of a lecturer's own slides.
MAX_PINS = 50
MAX_PIN_PIXELS = 16_000_000
FIGURE_WIDTHS, FIGURE_HEIGHTS = (300, 4000), (200, 4000)  # The least and the most, in pixels.
