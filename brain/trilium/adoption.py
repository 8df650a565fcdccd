"""The first copy of Trilium's brain, and the two ways in which a brain first gets there."""

from collections.abc import Mapping
from typing import Any

from brain.caller import SYSTEM
from brain.errors import BrainError
from brain.policy.core import layout
from brain.store import EVERYTHING, Store, outbox
from brain.trilium import binding
from brain.trilium.binding import Binding
from brain.trilium.etapi import Etapi
from brain.trilium.link import Link

_TOOL = "adopt"


def adopt(store: Store, etapi: Etapi, link: Link, config: Mapping[str, Any]) -> bool:
    """Under the lock. An interrupted copy is resumed. False if Trilium has no brain."""
    with store.view(SYSTEM) as view:
        bound = binding.current(view)
    if bound is None:
        if (root := binding.find_root(etapi, config)) is None:
            return False
        bound = Binding(etapi.url, root, copied=False)
        with store.transaction(SYSTEM, _TOOL) as tx:
            binding.refuse_mismatch(tx, etapi.url)
            for entry in tx.find(EVERYTHING):
                tx.delete(entry.id)
            binding.bind(tx, bound)
    if not bound.copied:
        link.look("everything", author=SYSTEM)
        with store.transaction(SYSTEM, _TOOL) as tx:
            binding.note_places(tx, bound.root, config)
            layout.mend(tx)
            outbox.add_changes(tx)
            binding.bind(tx, bound._replace(copied=True))
        link.push()
    return True


def plant(store: Store, etapi: Etapi, config: Mapping[str, Any]) -> None:
    """Under the lock: queues the local brain, or a new tree, for a Trilium that has none."""
    found = binding.find_root(etapi, config)
    with store.transaction(SYSTEM, "bootstrap") as tx:
        bound = binding.current(tx)
        if (
            bound
            and bound.url == etapi.url
            and outbox.base_of(tx, bound.root) is None
            and found == bound.root
        ):
            return  # it is there, or on its way
        if found:
            raise BrainError(
                "brain_exists",
                f"The Trilium at {etapi.url} already has a brain ({found}). Nothing was changed.",
                "To join the two, export this one, and import that from a data directory that has adopted the other.",
            )
        if bound:
            binding.detach(tx)
        layout.mend(tx)
        binding.queue_everything(tx)
        binding.bind(tx, Binding(etapi.url, layout.place(tx, "root"), copied=True))


def rebind(store: Store, etapi: Etapi) -> None:
    with store.view(SYSTEM) as view:
        bound = binding.current(view)
    if bound is None or etapi.note(bound.root) is None:
        raise BrainError(
            "other_trilium",
            f"The Trilium at {etapi.url} does not hold this data directory's brain. Nothing was changed.",
            "Run `brainllm sync --to-trilium` to put it there.",
        )
    with store.transaction(SYSTEM, _TOOL) as tx:
        binding.bind(tx, bound._replace(url=etapi.url))
