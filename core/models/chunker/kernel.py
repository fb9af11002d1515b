"""The chunking learner's decisions and updates.

Trees are interned: a word is its own unit, and each pair of trees gets the next free number. The row of a tree and a
next word is a run of cells, one for each behaviour. Behaviour 0 is a border, 1 attaches at the last word, and depth + 1
at the root. A cell also remembers the tree that its behaviour makes, and the border's cell the row of the sub-chunk
below, so a familiar decision costs one look-up.

The rule for categories is here too, because numba does not notice changes to what a kernel calls in another file.
"""

import numpy as np

from core.jit import GOLDEN, bits, inlined, kernel, slot, uniform
from core.models.chunker.state import ChunkerState, LearningRule, Substitution

NODES, CELLS, KEYS, ROWS, TRIAL, POSITION, SENTENCE, DECISIONS, CHANGES = range(9)  # places in ChunkerState.counters
TOKENS, ENTRIES, PENDING, MERGES, HEARD = range(5)  # in Substitution.counts
SIZE, NEXT, FIRST_USE, LATEST = range(4)  # columns of Substitution.words
CEILING = 1e9  # summed updates can diverge when alpha times the number of rows exceeds 2
GREEDY = 1e9  # a beta that always picks the best, yet takes values that differ only by rounding as tied
FADED = 40.0  # exp(-40) is below what a draw can resolve, and counts as 0
FADES = np.append(np.exp(-np.arange(64 * FADED) / 64), 0)
ROW = np.uint64(1 << 63)


@inlined
def _key(a: int, b: int) -> np.uint64:
    """Of a pair of trees; with the bit ROW, of a row. reading.py looks them up likewise."""
    return np.uint64((a + 1) << 32 | b)


@inlined
def _pair(t: ChunkerState, left: int, right: int) -> int:
    at = slot(t.keys, _key(left, right))
    if t.keys[at] == 0:
        node = t.counters[NODES]
        t.keys[at], t.found[at] = _key(left, right), node
        t.nodes[node, 0], t.nodes[node, 1], t.nodes[node, 2] = left, right, t.nodes[right, 2] + 1
        t.counters[NODES] += 1
        t.counters[KEYS] += 1
    return t.found[at]


@kernel
def _attach(t: ChunkerState, tree: int, word: int, behaviour: int) -> int:
    """Replaces the node on the right spine that `behaviour` names by the pair of that node and the word."""
    above = t.nodes[tree, 2] + 1 - behaviour
    for level in range(above):
        t.worths[level], tree = t.nodes[tree, 0], t.nodes[tree, 1]
    tree = _pair(t, tree, word)
    for level in range(above - 1, -1, -1):
        tree = _pair(t, int(t.worths[level]), tree)
    return tree


@kernel
def _new_rows(t: ChunkerState, rule: LearningRule, tree: int, word: int) -> None:
    """Makes the row of (tree, word) and, with support, those of its sub-chunks that are new too."""
    above = -1
    while True:
        at = slot(t.keys, _key(tree, word) | ROW)
        known, depth = t.keys[at] != 0, t.nodes[tree, 2]
        if not known:
            row = t.counters[CELLS]
            t.keys[at], t.found[at] = _key(tree, word) | ROW, row
            for cell in range(row, row + depth + 2):
                t.values[cell], t.links[cell] = rule.initial_chunk, -1
            t.values[row] = rule.initial_border
            t.counters[CELLS] += depth + 2
            t.counters[KEYS] += 1
            t.counters[ROWS] += 1
        if above >= 0:
            t.links[above] = t.found[at]
        if known or depth == 0 or not rule.support:
            return
        above, tree = t.found[at], t.nodes[tree, 1]


@inlined
def _having(behaviour: int, depth: int, support: bool) -> int:
    """How many of the rows read have this behaviour."""
    return depth + 1 - max(behaviour - 1, 0) if support else 1


@inlined
def weigh(values: np.ndarray, links: np.ndarray, rule: LearningRule, row: int, depth: int, worths: np.ndarray) -> float:
    """Fills in each behaviour's worth, -inf where it is not allowed, and returns the highest."""
    top = -np.inf
    for behaviour in range(depth + 2):
        if rule.flexible or behaviour == 0 or behaviour == depth + 1:
            rows, at, total = _having(behaviour, depth, rule.support), row, 0.0
            for _ in range(rows):
                total, at = total + values[at + behaviour], links[at]
            worths[behaviour] = total / rows
            top = max(top, worths[behaviour])
        else:
            worths[behaviour] = -np.inf
    return top


@inlined
def _fade(x: float) -> float:
    """exp(-x) to 11 digits, from a table and a short series; a call to libm's took a fifth of the learner's time."""
    x = min(x, FADED)
    notch = int(x * 64)
    r = notch / 64 - x
    return FADES[notch] * ((1 + r) + r * r * (1 / 2 + r * (1 / 6 + r * (1 / 24))))


@inlined
def accumulate(worths: np.ndarray, depth: int, top: float, beta: float) -> float:
    """Turns worths into running totals of exp(beta * worth), and returns the last."""
    total = 0.0
    for behaviour in range(depth + 2):
        if worths[behaviour] != -np.inf:
            total += _fade(beta * (top - worths[behaviour]))
        worths[behaviour] = total
    return total


@inlined
def _reinforce(t: ChunkerState, rule: LearningRule, decisions: int, u: float) -> None:
    values, links = t.values, t.links
    for k in range(decisions):
        row, behaviour = t.path[k, 0], t.path[k, 1]
        rows, Q = _having(behaviour, t.path[k, 2], rule.support), 0.0
        if rule.summed:
            at = row
            for _ in range(rows):
                Q, at = Q + values[at + behaviour], links[at]
        if len(t.decisions):
            t.decisions[t.counters[DECISIONS] - decisions + k, 4] = t.counters[CHANGES]
        for _ in range(rows):
            before = values[row + behaviour]
            after = min(max(before + rule.alpha * (u - (Q if rule.summed else before)), -CEILING), CEILING)
            values[row + behaviour] = after
            if len(t.decisions):
                change = t.counters[CHANGES]
                t.changed[change], t.changes[change, 0], t.changes[change, 1] = row + behaviour, before, after
                t.counters[CHANGES] += 1
            row = links[row]


@inlined
def headroom(longest: int) -> int:
    """More trees, keys, cells or changes than any one trial can add."""
    return (longest + 4) ** 3 // 6


@inlined
def _perceived(c: Substitution | None, word: int) -> int:
    """The word's category, or the word itself for a learner that forms none."""
    if c is None:
        return int(word)
    if c.words[word, FIRST_USE] < 0:
        c.words[word, FIRST_USE] = c.counts[HEARD]
        c.counts[HEARD] += 1
    return int(c.names[word])


@inlined
def _entry(c: Substitution, key: np.uint64) -> int:
    """The place of a key in the table of frames. A new one has the value 0."""
    at = slot(c.keys, key)
    if c.keys[at] == 0:
        c.keys[at], c.found[at] = key, 0
        c.counts[ENTRIES] += 1
    return at


@inlined
def _schema(c: Substitution, words: np.ndarray, start: int, length: int) -> np.uint64:
    """The fingerprint of a sentence in categories: a sum, so that a frame's is found by taking one term away."""
    total = bits(ROW, length)
    for place in range(length):
        total += bits(GOLDEN, int(c.names[words[start + place]]) << 7 | place)
    return total


@inlined
def _frame(schema: np.uint64, name: int, place: int) -> np.uint64:
    return schema - bits(GOLDEN, name << 7 | place) + bits(ROW, 128 + place)


@inlined
def _filling(c: Substitution, frame: np.uint64, name: int, word: int) -> np.uint64:
    """The key of a category in a frame; for the majority rule, of each of its words there."""
    return bits(frame, (word + 1) << 32 | name if c.majority else name)


@inlined
def _belongs(c: Substitution, frame: np.uint64, name: int) -> bool:
    """Whether enough of a category that has been heard in a frame has been, for it to merge there."""
    if not c.majority:
        return True
    at = slot(c.keys, bits(frame, name))
    return c.keys[at] != 0 and 2 * c.found[at] > c.words[name, SIZE]


@inlined
def _postpone(c: Substitution, first: int) -> None:
    """Makes the sentence with this first token pending."""
    if not c.tokens[first, 4]:
        c.tokens[first, 4], c.pending[c.counts[PENDING]] = 1, first
        c.counts[PENDING] += 1


@kernel
def _merge(c: Substitution, a: int, b: int) -> None:
    """Renames the words of the lesser category, whose sentences must then be indexed again."""
    if (c.words[b, SIZE], -c.words[b, FIRST_USE]) > (c.words[a, SIZE], -c.words[a, FIRST_USE]):
        a, b = b, a
    c.merges[c.counts[MERGES], 1], c.merges[c.counts[MERGES], 2] = a, b
    c.counts[MERGES] += 1
    c.words[a, SIZE] += c.words[b, SIZE]
    word = last = b
    while word >= 0:
        c.names[word], token = a, c.words[word, LATEST]
        while token >= 0:
            _postpone(c, c.tokens[token, 3])
            token = c.tokens[token, 2]
        last, word = word, c.words[word, NEXT]
    c.words[last, NEXT], c.words[a, NEXT] = c.words[a, NEXT], b


@kernel
def settle(c: Substitution, words: np.ndarray, trial: int) -> None:
    """Indexes the pending sentences by their frames, merging as it goes, until none is left or room runs out."""
    while c.counts[PENDING] and 2 * (c.counts[ENTRIES] + 200) < len(c.keys):
        c.counts[PENDING] -= 1
        first = c.pending[c.counts[PENDING]]
        start, length, c.tokens[first, 4] = c.tokens[first, 0], c.tokens[first, 1], 0
        schema = _schema(c, words, start, length)
        for place in range(length):
            word, name = words[start + place], c.names[words[start + place]]
            frame = _frame(schema, name, place)
            at = _entry(c, _filling(c, frame, name, word))
            if c.majority and c.found[at] == 0:
                c.found[_entry(c, bits(frame, name))] += 1
            c.found[at] = 1
            if not _belongs(c, frame, name):
                continue
            at = _entry(c, frame)
            rival = c.found[at] - 1  # where a sentence with this frame starts
            other = c.names[words[rival + place]] if rival >= 0 else name
            c.found[at] = start + 1
            if other != name and _belongs(c, frame, other):
                merge = c.merges[c.counts[MERGES]]
                merge[0], merge[3], merge[4], merge[5], merge[6] = trial, rival, start, length, place
                _merge(c, name, other)
                _postpone(c, first)
                break


@inlined
def _store(c: Substitution, words: np.ndarray, start: int, length: int, trial: int) -> None:
    """Stores a sentence, unless those already stored say all that it does."""
    schema, known, first = _schema(c, words, start, length), True, c.counts[TOKENS]
    for place in range(length if c.majority else 1):
        word, name = words[start + place], c.names[words[start + place]]
        known &= c.keys[slot(c.keys, _filling(c, _frame(schema, name, place), name, word))] != 0
    if not known:
        for place in range(length):
            token, word = c.tokens[first + place], int(words[start + place])
            token[0], token[1], token[2], token[3], token[4] = start, length, c.words[word, LATEST], first, 0
            c.words[word, LATEST] = first + place
        c.counts[TOKENS] += length
        _postpone(c, first)
        settle(c, words, trial)


@kernel
def learn(
    t: ChunkerState,
    c: Substitution | None,
    rule: LearningRule,
    words: np.ndarray,
    bounds: np.ndarray,
    key: np.uint64,
    until: int,
    frozen: bool,
) -> None:
    """Runs up to trial `until`, but stops before a trial for which words or room might run out.

    A `frozen` learner takes its best behaviour, learns nothing, and starts every trial at a sentence. It settles a tie
    by one lasting draw for each row, so that no direction of branching is favoured. If `c` is None, nothing about
    categories is compiled.
    """
    counters, worths, room = t.counters, t.worths, headroom(rule.longest)
    at, sentence, logged = counters[POSITION], counters[SENTENCE], len(t.decisions) > 0
    beta = GREEDY if frozen else rule.beta
    while counters[TRIAL] < until:
        if (rule.skip or frozen) and at > bounds[sentence]:
            sentence += 1
            at = bounds[sentence]
        full = 2 * (counters[KEYS] + room) > len(t.keys) or counters[CELLS] + room > len(t.values)
        full |= counters[NODES] + room > len(t.nodes)
        full |= logged and (counters[DECISIONS] + room > len(t.decisions) or counters[CHANGES] + room > len(t.changed))
        if c is not None:
            full |= c.counts[PENDING] > 0 or c.counts[TOKENS] + rule.longest > len(c.tokens)
        if full or at + rule.longest >= len(words):
            break
        start, tree, made, decision = at, _perceived(c, words[at]), 0, counters[DECISIONS]
        while True:
            at += 1
            word, depth = _perceived(c, words[at]), t.nodes[tree, 2]
            place = slot(t.keys, _key(tree, word) | ROW)
            if t.keys[place] == 0:
                _new_rows(t, rule, tree, word)
            row, behaviour = t.found[place], 0
            if at - start < rule.longest:
                total = accumulate(worths, depth, weigh(t.values, t.links, rule, row, depth, worths), beta)
                drawn = total * uniform(key, -2 - row if frozen else decision + made)
                while behaviour <= depth and worths[behaviour] <= drawn:
                    behaviour += 1
            t.path[made, 0], t.path[made, 1], t.path[made, 2] = row, behaviour, depth
            if logged:
                entry = t.decisions[decision + made]
                entry[0], entry[1], entry[2], entry[3] = tree, at, row, behaviour
            made += 1
            if behaviour == 0:
                break
            if t.links[row + behaviour] < 0:
                t.links[row + behaviour] = _attach(t, tree, word, behaviour)
            tree = int(t.links[row + behaviour])
        correct = (start == bounds[sentence]) & (at == bounds[sentence + 1])
        trial = t.trials[counters[TRIAL]]
        trial[0], trial[1], trial[2], trial[3] = correct, tree, bounds[sentence + 1] - bounds[sentence], decision
        counters[TRIAL] += 1
        counters[DECISIONS] += made
        if not frozen:
            _reinforce(t, rule, made, rule.reward if correct else rule.penalty)
            if c is not None and correct:
                _store(c, words, start, at - start, counters[TRIAL])
        while bounds[sentence + 1] <= at:
            sentence += 1
    counters[POSITION], counters[SENTENCE] = at, sentence
