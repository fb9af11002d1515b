"""The models in plain Python, written straight from their equations: the oracles, and the speed baselines."""

import math
import random
from collections import Counter
from itertools import pairwise, product

import numpy as np


def rr(sentences, draw=random.random, A=0.008, B=0.923, D=0.866, mu_wp=0.234, mu_np=1, l_max=4):
    units = [unit for sentence in sentences for unit in sentence]
    after_pause = [i == 0 for sentence in sentences for i in range(len(sentence))]
    memory = {}
    for start in range(len(units)):
        mu = mu_wp if after_pause[start] else mu_np
        for length in range(1, min(l_max, len(units) - start) + 1):
            segment = tuple(units[start : start + length])
            count = memory.get(segment, 0)
            if draw() < (1 - B**count) * D ** len(memory) or draw() < A ** (length * mu):
                memory[segment] = count + 1
    return memory


def recursive_sentences():
    while True:
        sentence = [random.choice(("noun1", "noun2")), "verb", random.choice(("noun1", "noun2"))]
        while len(sentence) < 7 and random.random() < 0.5:
            sentence += ["verb", random.choice(("noun1", "noun2"))]
        yield sentence


def _attach(tree, word, levels_down):
    return (tree[0], _attach(tree[1], word, levels_down - 1)) if levels_down else (tree, word)


def chunker(sentences, model, draw=random.random):
    """Returns whether each trial was correct, and the memory."""
    flexible = model.chunking == "flexible"
    support = flexible if model.support is None else model.support
    alpha, beta, longest, summed = model.alpha, model.beta, model.longest, model.update == "summed"
    words = ((word, i == 0) for sentence in sentences for i, word in enumerate(sentence))
    memory, history = {}, []
    word, opens = next(words)
    for _ in range(model.trials):
        while model.resume == "next_sentence" and not opens:
            word, opens = next(words)
        tree, whole, decisions = word, opens, []
        while True:
            word, opens = next(words)
            spine = [tree]
            while isinstance(spine[-1], tuple):
                spine.append(spine[-1][1])
            rows = []
            for j, part in enumerate(spine if support else spine[:1]):
                if (part, word) not in memory:
                    memory[part, word] = [model.initial_border] + [model.initial_chunk] * (len(spine) - j)
                rows.append(memory[part, word])
            allowed = range(len(spine) + 1) if flexible else (0, len(spine))
            weights = []
            for b in allowed:
                values = [row[b] for row in rows if b < len(row)]
                weights.append(math.exp(beta * sum(values) / len(values)))
            left = draw() * sum(weights)
            for chosen, weight in zip(allowed, weights):  # noqa: B007
                left -= weight
                if left < 0:
                    break
            if len(decisions) + 1 == longest:
                chosen = 0
            decisions.append((rows, chosen))
            if chosen == 0:
                break
            tree, whole = _attach(tree, word, len(spine) - chosen), whole and not opens
        history.append(whole and opens)
        u = model.reward if history[-1] else model.penalty
        for rows, b in decisions:
            having = [row for row in rows if b < len(row)]
            Q = sum(row[b] for row in having) if summed else 0
            for row in having:
                row[b] += alpha * (u - (Q if summed else row[b]))
    return history, memory


def parser(sentences, draw):
    lexicon = {}

    def reinforce(chunk):
        known = lexicon.get(chunk, 0) >= 1 - 1e-9
        lexicon[chunk] = lexicon.get(chunk, 0) + (0.5 if known else 1)
        return known

    for rest in map(tuple, sentences):
        while rest:
            lexicon = {chunk: weight - 0.05 for chunk, weight in lexicon.items() if weight - 0.05 > 1e-9}
            read = []
            for _ in range(1 + int(4 * draw())):
                if rest:
                    fits = [c for c, weight in lexicon.items() if weight >= 1 - 1e-9 and rest[: len(c)] == c]
                    unit = max(fits, key=len, default=rest[:1])
                    if reinforce(unit):
                        for other in lexicon.keys() - {unit}:
                            lexicon[other] -= 0.005 * sum(a == b for a in unit for b in other)
                    read.append(unit)
                    rest = rest[len(unit) :]
            if len(read) > 1:
                reinforce(sum(read, ()))
    return {chunk: weight for chunk, weight in lexicon.items() if weight > 1e-9}


def tracx(sentences, A, B, draw, passes):
    """Trains A and B in place, on sentences of unit numbers; returns the function that gives an item's error."""
    V = A.shape[1]
    code = 2 * np.eye(V) - 1

    def forward(x):
        h = np.tanh(np.append(x, -1) @ A)
        y = np.tanh(np.append(h, -1) @ B)
        return h, y, np.abs(y - x).max()

    for sentence, _ in product(sentences, range(passes)):
        h, error = None, math.inf
        for a, b in pairwise(sentence):
            chunk = error < 0.4
            x = np.append(h if chunk else code[a], code[b])
            h, y, error = forward(x)
            if draw() < 0.25 or not chunk:
                d = (y - x) * (1.1 - y**2)
                B -= 0.04 * np.outer(np.append(h, -1), d)
                A -= 0.04 * np.outer(np.append(x, -1), (B @ d)[:V] * (1.1 - h**2))
                h, y, error = forward(x)

    def error_of(item):
        left = code[item[0]]
        for unit in item[1:]:
            left, _, error = forward(np.append(left, code[unit]))
        return error

    return error_of


def mi_clustering(sentences):
    """Each n-gram's score. The start mark is the empty string."""
    marked = [("", *sentence) for sentence in sentences]
    counts = Counter(s[i : i + n] for s in marked for n in (1, 2, 3, 4) for i in range(len(s) - n + 1))
    grams = [gram for gram in counts if len(gram) > 1]

    def levels(keys):
        ranks = sorted(set(keys.values()))
        return {gram: 101 - math.ceil(100 * (ranks.index(key) + 1) / len(ranks)) for gram, key in keys.items()}

    def strength(a, b):
        return counts[a, b] / (sum(counts[g] for g in grams if len(g) == 2 and g[0] == a) * counts[(b,)])

    frequency = {}
    for n in (2, 3, 4):
        frequency |= levels({gram: -counts[gram] for gram in grams if len(gram) == n})
    cohesion = levels({g: (1, -strength(*g)) if g[0] else (0, g[1]) for g in grams if len(g) == 2})
    A = {gram: min(frequency[gram], *(cohesion[pair] for pair in pairwise(gram))) for gram in grams}

    def inside(w, u):
        return len(u) > len(w) and any(u[i : i + len(w)] == w for i in range(len(u)))

    return {w: 0 if any(inside(w, u) and A[u] >= A[w] for u in grams) else A[w] for w in grams if w[0]}


def segmentations(sentence):
    for cuts in product((False, True), repeat=len(sentence) - 1):
        edges = [0, *(at for at, cut in enumerate(cuts, 1) if cut), len(sentence)]
        yield tuple(tuple(sentence[a:b]) for a, b in pairwise(edges))


def blm_posterior(sentences, V, alpha, temperature):
    """The probability of every segmentation of a tiny corpus, from the generative model."""
    weights = {}
    for corpus in product(*map(segmentations, sentences)):
        counts, ends, p = Counter(), 0, 1.0
        for sentence in corpus:
            for at, word in enumerate(sentence, 1):
                n, last = counts.total(), at == len(sentence)
                p *= (counts[word] + alpha * (2 * V) ** -len(word)) / (n + alpha)
                p *= ((ends if last else n - ends) + 1) / (n + 2)
                counts[word] += 1
                ends += last
        weights[corpus] = p ** (1 / temperature)
    return {corpus: weight / sum(weights.values()) for corpus, weight in weights.items()}


def online_prediction(counts, word, V, alpha):
    """Q, with P0 learned from the lexicon."""
    uses = Counter(unit for known in counts for unit in known)
    M = len(counts) + uses.total()
    prior = math.prod((m + 1 / (V + 1)) / (M + 1) for m in (len(counts), *(uses[unit] for unit in word)))
    return (counts.get(word, 0) + alpha * prior) / (sum(counts.values()) + alpha)


def online_segmentations(counts, heard, sentence, V, alpha, temperature):
    """The probability of each segmentation of the next sentence, after `heard` others."""
    n = sum(counts.values())
    weights = {
        words: math.prod(online_prediction(counts, w, V, alpha) * (n - heard + 1) / (n + 2) for w in words)
        ** (1 / temperature)
        for words in segmentations(sentence)
    }
    return {words: weight / sum(weights.values()) for words, weight in weights.items()}
