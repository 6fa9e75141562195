"""`verify` of a proof: what its manifest and its openings state, against its rows."""

from .. import words
from ..errors import InputError
from ..game.position import Position
from ..game.value import Value
from ..machine import Workers, deep_stacks
from ..pipeline.openings import rows_of_moves
from ..pipeline.searching import SearchLimits
from ..prover.compiled_game import compiled_game_for
from ..prover.endgames import EndgameTables, memory_for
from ..prover.leaf_search import LeafSearch
from ..store import proof
from ..store.dataset import StoredDataset
from ..store.manifest import MANIFEST, OPENINGS, PROOF
from ..store.proof_rows import Rows, opening_values, read_openings, row_bytes
from .proof import Checker, Flaw, Root


def check_proof(folder: StoredDataset, limits: SearchLimits) -> list[str]:
    """Returns the lemmas that it rests on."""
    manifest, game = folder.manifest, folder.game()
    root = _start(folder)
    roots = [Root(root, manifest.margin), *_openings(folder, root)]
    tables = folder.tables()
    spare = limits.room - manifest.classes * row_bytes(game) - sum(map(memory_for, tables))
    if spare < 0:
        raise InputError(
            f"verifying {manifest.variant} needs {words.size(-spare)} more memory. "
            "Allow more --memory, or use --quick."
        )
    rows = Rows.read(folder)
    compiled = compiled_game_for(game)
    endgames = EndgameTables(tables, limits.threads)
    search = LeafSearch(compiled, endgames, spare // limits.threads)
    try:
        with deep_stacks(), Workers(limits.threads) as workers, search:
            Checker(rows, search).run(roots, workers)
    except Flaw as flaw:
        raise folder.damaged(PROOF, f"proves nothing: {flaw}") from None
    has_search = any(row.leaf in (proof.SEARCH, proof.REST) for row in rows)
    return list(compiled.lemmas.names) if has_search else []


def _start(folder: StoredDataset) -> Position:
    manifest, root = folder.manifest, folder.root()
    start = manifest.start
    assert start
    claimed = Value.exact(manifest.margin)
    stated = start.value, start.winner, start.score, start.depth, manifest.variant
    due = (
        claimed.name,
        claimed.winner(root),
        claimed.score(root.game),
        0 if root.is_over else None,
        proof.proof_name(root),
    )
    if stated != due or proof.start_board(root) != start.board:
        raise folder.damaged(MANIFEST, "has a start that contradicts itself, or the proof's name")
    return root


def _openings(folder: StoredDataset, root: Position) -> list[Root]:
    rows = read_openings(folder)
    roots, gets = [], {}
    for move, stated in opening_values(folder, rows).items():
        child = root.moves()[move]
        left = stated.low - root.gain(child)
        value = left if child.turn == root.turn else -left
        roots.append(Root(child, value, 1))
        gets[move] = Value.exact(value, 0 if child.is_over else None).of_move(root, child)
    if rows and rows != rows_of_moves(root, gets):
        raise folder.damaged(OPENINGS, "has a row that contradicts itself, or the rules")
    return roots
