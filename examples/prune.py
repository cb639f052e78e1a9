"""Prune a model by magnitude, and score how well each layer still does its job.

    python prune.py                          a built-in transformer with random weights
    python prune.py model.safetensors        the weights in a file
    python prune.py distilbert/distilgpt2    the weights of a model on the Hugging Face hub

Every weight is seen as a matrix with a row per channel, so any architecture will do.
"""

import argparse
import sys
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

# A channel is dead when it keeps under this part of the share that the whole model keeps.
DEAD_CHANNEL_SHARE = 0.1
SEQUENCE_LENGTHS = [40, 37, 33, 30, 26, 25, 21, 18, 16, 13, 11, 8, 7, 5, 3, 2]


def built_in_weights() -> dict[str, Tensor]:
    model = nn.Sequential(*(nn.TransformerEncoderLayer(512, nhead=8) for _ in range(4)))
    weights = matrices(model.state_dict())
    # Training leaves some channels far stronger than others.
    return {name: w * torch.randn(len(w), 1).mul(0.6).exp() for name, w in weights.items()}


def checkpoint_weights(checkpoint: str) -> dict[str, Tensor]:
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    path = Path(checkpoint)
    if not path.exists() and path.suffix != ".safetensors":
        path = Path(snapshot_download(checkpoint, allow_patterns="model*.safetensors"))
    files = sorted(path.glob("*.safetensors")) if path.is_dir() else [path]
    return matrices({name: tensor for file in files for name, tensor in load_file(file).items()})


def matrices(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor.flatten(1)
        for name, tensor in tensors.items()
        if tensor.is_floating_point() and tensor.dim() > 1 and not name.endswith("bias")
    }


def global_threshold(weights: list[Tensor], sparsity: float) -> Tensor:
    magnitudes = torch.cat([weight.flatten() for weight in weights]).abs_()
    return magnitudes.kthvalue(max(1, round(sparsity * len(magnitudes)))).values


def prune(weight: Tensor, threshold: Tensor, sparsity: float) -> tuple[Tensor, int]:
    """The pruned weight, and the number of its channels that died."""
    keep = weight.abs() > threshold
    fewest = DEAD_CHANNEL_SHARE * (1 - sparsity) * weight.size(1)
    dead = torch.nonzero(keep.sum(1) < fewest).flatten()
    return torch.where(keep, weight, 0.0).index_fill_(0, dead, 0.0), len(dead)


def fidelity(dense: Tensor, pruned: Tensor) -> float:
    """The mean cosine between the two layers' outputs, over the real steps of a padded batch."""
    longest, width = SEQUENCE_LENGTHS[0], dense.size(1)
    padded = [
        nn.functional.pad(torch.randn(length, width), (0, 0, 0, longest - length))
        for length in SEQUENCE_LENGTHS
    ]
    steps = pack_padded_sequence(torch.stack(padded), SEQUENCE_LENGTHS, batch_first=True).data
    outputs = steps @ dense.float().T, steps @ pruned.float().T
    return torch.cosine_similarity(*outputs).mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkpoint", nargs="?", help="a safetensors file, a folder or a hub name")
    parser.add_argument("--sparsity", type=float, default=0.5, help="share to prune (default: 0.5)")
    options = parser.parse_args()
    if not 0 < options.sparsity < 1:
        parser.error("--sparsity must lie between 0 and 1")

    torch.manual_seed(0)
    try:
        weights = (
            checkpoint_weights(options.checkpoint) if options.checkpoint else built_in_weights()
        )
    except Exception as error:  # the hub and safetensors each have their own kinds
        sys.exit(f"cannot load {options.checkpoint}: {error}")
    if not weights:
        sys.exit(f"{options.checkpoint} has no weight matrices in safetensors form")

    threshold = global_threshold(list(weights.values()), options.sparsity)
    width = max(map(len, ["layer", *weights]))
    print(f"{'layer':{width}}    kept  dead channels  fidelity")
    kept = 0
    for name, weight in weights.items():
        pruned, dead = prune(weight, threshold, options.sparsity)
        nonzeros = int(torch.count_nonzero(pruned))
        share = nonzeros / weight.numel()
        print(f"{name:{width}}  {share:6.1%}  {dead:13}  {fidelity(weight, pruned):8.3f}")
        kept += nonzeros
    total = sum(weight.numel() for weight in weights.values())
    print(f"kept {kept:,} of {total:,} weights ({kept / total:.1%}), above {threshold.item():.6g}")


if __name__ == "__main__":
    main()
