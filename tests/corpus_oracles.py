"""The models made for corpora in plain Python, straight from their definitions. A sentence is a string of units."""

import math
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from core.jit import bits, uniform


def spaced(sentence, cut):
    """The sentence with a space before each position for which `cut` is true."""
    return "".join(" " * bool(at and cut(at)) + unit for at, unit in enumerate(sentence))


def tp(sentences, dependency, threshold):
    text = "#".join(sentences)
    f, C = Counter(text), Counter(pairwise(text))
    formulas = {"ftp": lambda a, b: C[a, b] / f[a], "btp": lambda a, b: C[a, b] / f[b]}
    value = formulas.get(dependency, lambda a, b: math.log2(C[a, b] / (f[a] * f[b])))
    v = [None, *(value(*pair) for pair in pairwise(text))]
    if threshold == "absolute":
        mean = np.mean([value(*pair) for pair in C])
        cut = spaced(text, lambda at: v[at] <= mean)
    else:
        cut = spaced(text, lambda at: 1 < at < len(text) - 1 and v[at - 1] > v[at] < v[at + 1])
    return [line.strip() for line in cut.split("#")]


def dibs(lines, kind):
    """`lines` have spaces between their true words."""
    sentences, words = [line.replace(" ", "") for line in lines], " ".join(lines).split()
    C = Counter(pair for sentence in sentences for pair in pairwise(sentence))
    across = Counter((a[-1], b[0]) for line in lines for a, b in pairwise(line.split()))
    edges, w = sentences if kind == "phrasal" else set(words), (len(words) - len(lines)) / C.total()
    initial, final = Counter(edge[0] for edge in edges), Counter(edge[-1] for edge in edges)

    def value(a, b):
        if kind == "gold":
            return across[a, b] / C[a, b]
        return final[a] / len(edges) * w * (initial[b] / len(edges)) / (C[a, b] / C.total())

    return [spaced(s, lambda at, s=s: value(s[at - 1], s[at]) > 0.5) for s in sentences]


def puddle(sentences, window, by_frequency):
    lexicon, beginnings, endings = Counter(), set(), set()

    def store(word):
        lexicon[word] += 1
        if len(word) > 1:
            beginnings.add(word[:window])
            endings.add(word[-window:])
        return [word]

    def hear(rest):
        for start in range(len(rest)):
            stop = start
            while (stop := stop + 1) <= len(rest):
                if rest[start:stop] not in lexicon:
                    continue
                if by_frequency:
                    stop = max(range(stop, len(rest) + 1), key=lambda end: (lexicon[rest[start:end]], end))
                preceded = start == 0 or (start >= window and rest[start - window : start] in endings)
                if preceded and rest[stop : stop + window] in beginnings:
                    return (store(rest[:start]) if start else []) + store(rest[start:stop]) + hear(rest[stop:])
        return store(rest)

    return [" ".join(hear(sentence)) for sentence in sentences]


def anneal(sentences, cuts, sweeps, decide):
    """Calls decide(l, x, y, r, start, site, stop, β, step) at each gap of each sweep, for whether to cut it."""
    text, bounds, step = "".join(sentences), np.cumsum([0, *map(len, sentences)]).tolist(), 0
    for sweep in range(sweeps):
        for first, last in pairwise(bounds):
            for site in range(first + 1, last):
                before = [at for at in range(first, site) if cuts[at]]
                after = [at for at in range(site + 1, last + 1) if cuts[at]]
                start, stop, beta = before[-1], after[0], math.ceil(10 * (sweep + 1) / sweeps) / 10
                left = text[before[-2] : start] if start > first else "$"
                right = text[stop : after[1]] if stop < last else "$"
                cuts[site] = decide(left, text[start:site], text[site:stop], right, start, site, stop, beta, step)
                step += 1
    return cuts


def words_of(sentences, cuts):
    return Counter(spaced("".join(sentences), cuts.__getitem__).split())


def unigram(sentences, cuts, sweeps, key, alpha=20):
    counts, V = words_of(sentences, cuts), len(set("".join(sentences)))

    def decide(left, x, y, right, start, site, stop, beta, step):
        counts.subtract([x, y] if cuts[site] else [x + y])
        n, mass = counts.total(), lambda word: counts[word] + alpha * (2 * V) ** -len(word)
        split = mass(x) * (mass(y) + (x == y)) / (n + 1 + alpha) * (n - len(sentences) + 2) / (n + 3)
        cut = uniform(key, step) < split**beta / (split**beta + mass(x + y) ** beta)
        counts.update([x, y] if cut else [x + y])
        return cut

    return anneal(sentences, cuts, sweeps, decide)


def bigram(sentences, cuts, sweeps, key, alpha0=3000, alpha1=100):
    """A table is a list of its tokens, each named by where its words meet."""
    counts, V, tables, served = words_of(sentences, cuts), len(set("".join(sentences))), defaultdict(list), Counter()
    counts["$"] = len(sentences)

    def P1(word):
        P0 = 0.5 if word == "$" else 0.5 * 0.2 * 0.8 ** (len(word) - 1) / V ** len(word)
        return (served[word] + alpha0 * P0) / (served.total() + alpha0)

    def P(before, word):
        return (sum(map(len, tables[before, word])) + alpha1 * P1(word)) / (counts[before] + alpha1)

    def seat(pair, place, beta, seed, number):
        which, whether = (int(bits(np.uint64(seed), number)) >> shift & 0xFFFFFFFF for shift in (0, 32))
        weights = np.cumsum([0, *(len(table) ** beta for table in tables[pair])])
        if whether / 2**32 < weights[-1] / (weights[-1] + (alpha1 * P1(pair[1])) ** beta):
            tables[pair][np.searchsorted(weights[1:], which / 2**32 * weights[-1], side="right")].append(place)
        else:
            tables[pair].append([place])
            served[pair[1]] += 1

    def decide(left, x, y, right, start, site, stop, beta, step):
        def parts(cut):
            words = [x, y] if cut else [x + y]
            return words, list(zip(pairwise([left, *words, right]), [start, site, stop] if cut else [start, stop]))

        counts.subtract(parts(cuts[site])[0])
        for pair, place in parts(cuts[site])[1]:
            next(table for table in tables[pair] if place in table).remove(place)
            if [] in tables[pair]:
                tables[pair].remove([])
                served[pair[1]] -= 1
        split, join = (math.prod(P(*pair) for pair, _ in parts(cut)[1]) ** beta for cut in (True, False))
        cut = uniform(key, step) < split / (split + join)
        counts.update(parts(cut)[0])
        for number, (pair, place) in enumerate(parts(cut)[1]):
            seat(pair, place, beta, bits(key, step), number)
        return cut

    place = 0
    for sentence in sentences:
        words = spaced(sentence, lambda at, first=place: cuts[first + at]).split()
        for pair in pairwise(["$", *words, "$"]):
            seat(pair, place, math.ceil(10 / sweeps) / 10, bits(key, -2), 2 * place + (pair[1] == "$"))
            place += len(pair[1].strip("$"))
    return anneal(sentences, cuts, sweeps, decide)
