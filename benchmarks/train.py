"""Learn the weights of the network that orders a game's moves, and write them over the old.

    python benchmarks/train.py VARIANT STEPS

Many games are played at once, each about the network's claim. The network is fitted to what it
says one ply on: the attacker needs only the easiest move, and the defender costs the sum of all
its moves. The game's lemmas say where a proof ends. Each doubling of a proof takes a share of its
ease, and not a fixed amount, so that a faint ease still reaches back to the first plies.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np

from tablebase import progress
from tablebase.game import registry
from tablebase.game.kernel import buffer, kernel
from tablebase.game.search import Heuristics
from tablebase.jit.compiled import Compiled
from tablebase.jit.pointers import WORD, address_of, allocate, pointer_to
from tablebase.jit.wide import narrow
from tablebase.prover.network import EASIEST, PRECISION, SCALE, layers_of
from tablebase.prover.search_rules import COST, FIELDS, OTHER, OWN, derive

GAMES, MOST_PLIES = 256, 60
KEPT, BATCH, FITS = 128 * GAMES, 512, 3
"""Rating a board costs far more than fitting it, so each is kept for several batches."""
RATE = 1e-3
CLIP = 2.0  # of an error, so that a rare blunder does not swamp the rest
PLY = 0.1  # doublings, so that going round a cycle is never the easiest way
ILLEGAL = -1000.0
MOST_INPUTS = 256

rules: Any = None  # `Compiled` binds this name to the game's kernels


def describe(boards, bounds, listing, inputs, ends, is_legal, children):
    """For each board: its inputs, the sign of a result that the lemmas give, and its moves."""
    on, moves, found = buffer(MOST_INPUTS), rules.integers_at(listing), rules.integers_at(children)
    for row in range(len(bounds)):
        own = rules.integers_at(boards)[2 * row]
        other = rules.integers_at(boards)[2 * row + 1]
        low, high = rules.bounds(own, other)
        is_open = low < bounds[row] <= high
        count = rules.moves(own, other, bounds[row], moves) if is_open else 0
        ends[row] = 0 if count else 1 if low >= bounds[row] else -1
        for at in range(rules.inputs(own, other, bounds[row], on) if count else 0):
            inputs[row, on[at]] = 1
        for at in range(0, count * FIELDS, FIELDS):
            place = narrow(moves[at + COST])
            is_legal[row, place] = True
            child = 2 * (row * is_legal.shape[1] + place)
            found[child] = moves[at + OWN]
            found[child + 1] = moves[at + OTHER]


class Learner:
    """The network in floating point, fitted by Adam."""

    def __init__(self, network, random):
        self.layers = layers_of(network)
        self.weights = np.zeros(self.layers[-1].max() + 1, np.float32)
        for layer, spread in zip(self.layers, (0.2, 0.1, 0.01), strict=True):
            self.weights[layer[:-1]] = random.normal(0, spread, layer[:-1].shape)
        self.mean, self.square = np.zeros_like(self.weights), np.zeros_like(self.weights)
        self.matrices = [self.weights[layer] for layer in self.layers]

    def levels(self, inputs):
        """Of every layer, from the inputs to the outputs."""
        levels = [inputs]
        for matrix in self.matrices:
            sums = levels[-1] @ matrix[:-1]
            sums += matrix[-1]
            levels.append(sums if matrix is self.matrices[-1] else np.maximum(sums, 0, out=sums))
        return levels

    def descend(self, levels, slopes, rate):
        """`slopes` are those of the loss, at the outputs."""
        gradient = np.zeros_like(self.weights)
        for at in reversed(range(len(self.layers))):
            each = np.vstack([levels[at].T @ slopes, slopes.sum(axis=0)])
            gradient += np.bincount(self.layers[at].ravel(), each.ravel(), len(gradient))
            if at:
                slopes = (slopes @ self.matrices[at][:-1].T) * (levels[at] > 0)
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.01 * (gradient**2 - self.square)
        self.weights -= rate * self.mean / (np.sqrt(self.square) + 1e-6)
        self.matrices = [self.weights[layer] for layer in self.layers]


class Rated(NamedTuple):
    """Some boards, a row to each."""

    levels: list[np.ndarray]
    moves: np.ndarray
    """The ease of each place."""
    ends: np.ndarray
    children: np.ndarray
    attacks: np.ndarray

    def ease(self):
        best = self.moves.max(axis=1)
        shares = np.exp2(np.maximum(self.moves - best[:, None], -30))
        doublings = PLY + np.where(self.attacks, 0, np.log2(shares.sum(axis=1)))
        guess = np.clip(np.where(self.attacks, best, -best), 0, EASIEST) * (1 - doublings / EASIEST)
        is_won = self.ends == np.where(self.attacks, 1, -1)
        return np.where(self.attacks, 1, -1) * np.where(self.ends, EASIEST * is_won, guess)


class Trainer:
    def __init__(self, game):
        self.network = network = game.build_heuristics().network
        self.random = np.random.default_rng(0)
        self.learner = Learner(network, self.random)
        numbered = Heuristics(order=kernel(lambda board, move, child, mask, notes: move))
        search = derive(game, game.build_lemmas(), numbered)
        words = 1 if search.bits <= 64 else 2
        kernels = {"inputs": network.inputs, "integers_at": pointer_to(64 * words)}
        self.describe = Compiled(describe, game, search._asdict() | kernels, 64 * words)
        self.listing = allocate(WORD * FIELDS * words * (game.move_limit + 1))
        self.start = np.zeros(2 * words, np.int64)  # the empty board

    def rate(self, boards, bounds):
        count, places = len(boards), len(self.network.images[0])
        inputs = np.zeros((count, self.network.kinds * places), np.float32)
        ends, is_legal = np.zeros(count, np.int64), np.zeros((count, places), bool)
        children = np.empty((count, places, len(self.start)), np.int64)
        given = address_of(boards), bounds, address_of(self.listing)
        self.describe(*given, inputs, ends, is_legal, address_of(children))
        levels = self.learner.levels(inputs)
        return Rated(
            levels, np.where(is_legal, SCALE * levels[-1], ILLEGAL), ends, children, bounds > 0
        )

    def look_ahead(self, boards, bounds):
        """The boards with each move's ease as it is rated one ply on, and with its end."""
        now = self.rate(boards, bounds)
        is_legal = now.moves > ILLEGAL
        then = self.rate(now.children[is_legal], 1 - bounds[is_legal.nonzero()[0]])
        ends = np.zeros_like(is_legal)
        now.moves[is_legal], ends[is_legal] = -then.ease(), then.ends
        return now._replace(ends=ends)

    def fit(self, inputs, targets, rate):
        levels = self.learner.levels(inputs)
        guesses = np.where(targets > ILLEGAL, SCALE * levels[-1], ILLEGAL)
        # A search cares little how bad a bad move is.
        behind = targets.max(axis=1, keepdims=True) - np.maximum(targets, guesses)
        slopes = np.clip(guesses - targets, -CLIP, CLIP) / (1 + np.maximum(behind, 0) / 3)
        self.learner.descend(levels, slopes, rate)

    def choose(self, rated):
        """The defender's hard moves come often, as they do in a proof. A few moves are random."""
        noise = np.where(rated.attacks, 0.6, 1.5)
        noise[self.random.random(GAMES) < 0.03] = 30
        return (rated.moves + noise[:, None] * self.random.gumbel(size=rated.moves.shape)).argmax(1)

    def run(self, steps, advance):
        games, plies = np.arange(GAMES), np.zeros(GAMES, int)
        boards = np.tile(self.start, (GAMES, 1))
        first_bounds = np.where(games % 8, self.network.bound, 1 - self.network.bound)
        places = len(self.network.images[0])
        inputs = np.zeros((KEPT, self.network.kinds * places), np.float32)
        targets = np.zeros((KEPT, places), np.float32)
        for step in range(steps):
            rated = self.look_ahead(boards, np.where(plies % 2, 1 - first_bounds, first_bounds))
            newest = games + GAMES * step % KEPT
            inputs[newest], targets[newest] = rated.levels[0], rated.moves
            rate = RATE * min(step / 100, 1 - step / steps)
            for _ in range(FITS):
                batch = self.random.integers(min(GAMES * (step + 1), KEPT), size=BATCH)
                self.fit(inputs[batch], targets[batch], rate)
            moves = self.choose(rated)
            boards, plies = rated.children[games, moves], plies + 1
            is_over = rated.ends[games, moves] | (plies > MOST_PLIES)
            boards[is_over], plies[is_over] = self.start, 0
            advance(1)
        return np.rint(self.learner.weights * 2**PRECISION).astype(int)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("variant")
    parser.add_argument("steps", type=int)
    arguments = parser.parse_args()
    trainer = Trainer(registry.resolve(arguments.variant))
    with progress.bar("Training", arguments.steps, " steps") as advance:
        weights = trainer.run(arguments.steps, advance)
    trainer.network.weights.write_text(" ".join(map(str, weights)) + "\n")


if __name__ == "__main__":
    main()
