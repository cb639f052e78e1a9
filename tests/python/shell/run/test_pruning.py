"""Ordering operators under `opsift run --compare`."""

import re

PROGRAM = """
    import torch
    from torch import nn
    from torch.nn.utils import prune

    torch.manual_seed(0)
    layers = [nn.Linear(300, 200), nn.Linear(200, 100)]
    prune.global_unstructured(
        [(layer, "weight") for layer in layers], prune.L1Unstructured, amount=0.4
    )
    masks = torch.cat([layer.weight_mask.flatten() for layer in layers]).bool()
    sizes = torch.cat([layer.weight_orig.flatten() for layer in layers]).abs()
    print(int((~masks).sum()), bool(sizes[~masks].max() <= sizes[masks].min()))

    # Stock's answers to these are arbitrary or wrong, which is no mismatch.
    torch.full((3, 201), torch.nan).nanmedian(1)
    torch.arange(500.0)[:1].expand(500).median(0)
    torch.tensor([3, torch.nan, 1, 3] * 50).unique(dim=0)
"""


def test_global_pruning_is_served_with_no_mismatch(command, write):
    result = command("run", "--compare", write("prune_globally.py", PROGRAM))
    assert (result.returncode, result.stdout) == (0, "32000 True\n")
    for family in ("topk", "nanmedian", "median", "unique"):
        assert re.search(rf"\n{family} +1 ", result.stderr)
    assert "MISMATCH" not in result.stderr
    assert "Corrected in 1 call of unique: stock missorts" in result.stderr
