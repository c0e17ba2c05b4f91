"""The options that a demo may take. The command's parser reads this, so it imports nothing."""

# The type of each number, its lowest value and its highest.
RANGES: dict[str, tuple[type, float, float]] = {
    "tokens": (int, 1, 10_000),
    "temperature": (float, 0, 100),
    "top_p": (float, 0.001, 1),
    "seed": (int, 0, 2**32 - 1),
    "seconds": (float, 1, 86_400),
}
OPTIONS = ("corpus", "prompt", "model", *RANGES)
