"""Steps that pick and count, whatever the values are."""

from intake_audit.measure.steps.stream import Batch, Context, Stream, counted


def distinct(stream: Stream, _argument: None, _context: Context) -> Stream:
    seen: set[object] = set()
    for batch in stream:
        new = [value for value in dict.fromkeys(batch) if value not in seen]
        seen.update(new)
        yield new


def first(stream: Stream, _argument: None, _context: Context) -> Stream:
    kept: Batch = []
    for batch in stream:  # The rest is still read: a fault anywhere in it means no value.
        kept = kept or batch[:1]
        yield []
    yield kept


def last(stream: Stream, _argument: None, _context: Context) -> Stream:
    kept: Batch = []
    for batch in stream:
        kept = batch[-1:] or kept
        yield []
    yield kept


def count(stream: Stream, _argument: None, context: Context) -> Stream:
    total = 0
    for batch in stream:
        total += len(batch)
        yield []
    context.spread = None
    yield [total]


def tally(stream: Stream, _argument: None, _context: Context) -> Stream:
    counts = yield from counted(stream)
    yield list(counts.values())
