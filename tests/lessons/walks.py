"""What the checks of greedy generation and of sampling share: a walk through a table."""


def walk(table, start, length, choose):
    """Generate a text. `choose` gets a row and the number of symbols added so far."""
    text = start
    while len(text) < length and text[-1] in table:
        text += choose(table[text[-1]], len(text) - 1)
    return text


def add_loop_mistakes(exercise, generate):
    """Add the slips that any generating loop invites. `generate` is the right one."""

    @exercise.mistake(
        "one-symbol-too-many",
        "Your text is one symbol too long. The start symbol counts toward the length, so a text "
        "of 5 symbols needs only 4 new ones.",
    )
    def _(table, start, length, *seed):
        return generate(table, start, length + 1, *seed)

    @exercise.mistake(
        "dead-end-raises",
        "You look up the row of a symbol that has none, which raises KeyError. Such a symbol ends "
        "the text: return what you have so far.",
    )
    def _(table, start, length, *seed):
        text = generate(table, start, length, *seed)
        if len(text) < length:
            raise KeyError(text[-1])
        return text
