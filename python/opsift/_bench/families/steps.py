"""Whole steps of users' programs, in plain PyTorch. Their peer is stock PyTorch alone."""

import torch
from torch import Tensor, bfloat16, nn
from torch.nn.utils import prune

from ..cases.case import Family, Form, group
from ..cases.data import VOCABULARY, integers, normal


def _prune(weights: list[Tensor]) -> list[Tensor]:
    layers = [nn.Module() for _ in weights]
    for layer, weight in zip(layers, weights, strict=True):
        layer.weight = nn.Parameter(weight)
    prune.global_unstructured([(layer, "weight") for layer in layers], prune.L1Unstructured, amount=0.5)
    return [layer.get_buffer("weight_mask") for layer in layers]


def _merge(delta: Tensor) -> Tensor:
    largest = torch.argsort(delta.abs().view(-1), descending=True)[: delta.numel() // 3]
    keep = torch.zeros_like(delta)
    keep.view(-1)[largest] = 1
    return delta * keep


def _roc_curve(scores: Tensor, labels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    positive = torch.unique(labels)[-1]
    order = torch.argsort(scores, descending=True)
    scores, labels = scores[order], labels[order]
    ends = torch.cat([torch.nonzero(scores[1:] != scores[:-1])[:, 0], torch.tensor([len(scores) - 1])])
    hits = torch.cumsum(labels == positive, 0)[ends]
    return 1 + ends - hits, hits, scores[ends]


def _top_p(logits: Tensor) -> Tensor:
    ordered, order = torch.sort(logits)
    unlikely = ordered.softmax(-1).cumsum(-1) <= 0.1
    return logits.masked_fill(unlikely.scatter(1, order, unlikely), -torch.inf)


def _median_blur(images: Tensor) -> Tensor:
    batch, channels, height, width = images.shape
    patches = nn.functional.unfold(images, 5, padding=2)
    return patches.view(batch, channels, 25, height, width).median(dim=2).values


def _voxelise(points: Tensor) -> tuple[Tensor, Tensor]:
    voxels, inverse = torch.unique((points * 20).floor().long(), dim=0, return_inverse=True)
    return voxels, inverse


def _coalesce(edges: Tensor, nodes: int) -> Tensor:
    keys, order = torch.sort(edges[0] * nodes + edges[1])
    is_first = torch.cat([torch.tensor([True]), keys[1:] != keys[:-1]])
    return edges[:, order][:, is_first]


def _kept_magnitudes(masks: list[Tensor], weights: list[Tensor]) -> Tensor:
    kept = [weight[mask != 0] for mask, weight in zip(masks, weights, strict=True)]
    return _histogram([torch.cat(kept)])


def _histogram(outputs: list[Tensor], *_: object) -> Tensor:
    """A histogram of the magnitudes, which is the same whichever of two equal ones was kept."""
    return torch.bincount(outputs[0].abs().float().flatten().view(torch.int32) >> 12)


prune_step = Form(_prune, numpy=[], without_ties=_kept_magnitudes)
merge_step = Form(_merge, numpy=[], without_ties=_histogram)
top_p_step = Form(_top_p, numpy=[], without_ties=_histogram)
GROUPS = [
    group("pruning", 4, prune_step("global pruning", normal(1000, 2500).times(4))),
    group("merging", 5, merge_step("largest third", normal(2048, 2048, dtype=bfloat16))),
    group("ROC curve", 4, Form(_roc_curve, numpy=[])("ROC curve", normal(2_000_000), integers(2_000_000, below=2))),
    group("top-p", 4, top_p_step("top-p filter", normal(8, VOCABULARY))),
    group("median blur", 3, Form(_median_blur, numpy=[])("5x5 median blur", normal(1, 3, 480, 640))),
    group("voxels", 8, Form(_voxelise, numpy=[])("voxelising", normal(120_000, 3))),
    group("edge coalescing", 2.5, Form(_coalesce, numpy=[])("edges", integers(2, 2_000_000, below=100_000), 100_000)),
]
FAMILY = Family(GROUPS)
