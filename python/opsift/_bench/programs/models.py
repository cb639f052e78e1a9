"""Programs that train, prune, merge and quantise models."""

import copy

import torch
from torch import Tensor, nn
from torch.nn.utils import prune

from .program import Program


class Pruning(Program):
    name = "pruning"
    description = "torch.nn.utils.prune: half of a ResNet-18's weights, by magnitude"
    target = 6
    libraries = ("torchvision",)

    def __init__(self) -> None:
        from torchvision.models import resnet18

        self.dense = resnet18()

    def reset(self) -> None:
        modules = copy.deepcopy(self.dense).modules()
        self.layers = [each for each in modules if isinstance(each, nn.Conv2d | nn.Linear)]

    def turn(self) -> list[Tensor]:
        weights = [(layer, "weight") for layer in self.layers]
        prune.global_unstructured(weights, prune.L1Unstructured, amount=0.5)
        return [layer.weight for layer in self.layers]

    def comparable(self, result: list[Tensor]) -> list[Tensor]:
        """How many weights were kept, and which, those of the least kept magnitude aside."""
        magnitudes = torch.cat([weight.detach().abs().flatten() for weight in result])
        kept = magnitudes[magnitudes > 0]
        return [torch.tensor(len(kept)), magnitudes > kept.min()]


class TiesMerge(Program):
    name = "merging"
    description = "peft: a TIES merge of 3 adapters' 2048x2048 deltas in bfloat16"
    target = 3
    libraries = ("peft",)
    DENSITY = 0.2

    def __init__(self) -> None:
        self.deltas = [(0.01 * torch.randn(2048, 2048)).bfloat16() for _ in range(3)]
        self.weights = torch.tensor([1.0, 0.7, 0.5], dtype=torch.bfloat16)

    def turn(self) -> Tensor:
        from peft.utils.merge_utils import ties

        merged: Tensor = ties(self.deltas, self.weights, self.DENSITY)
        return merged

    def comparable(self, result: Tensor) -> Tensor:
        """Without the places where a delta has its least kept magnitude, as many do in bfloat16."""
        for delta in self.deltas:
            least = delta.abs().flatten().topk(int(self.DENSITY * delta.numel())).values[-1]
            result = result.masked_fill(delta.abs() == least, 0)
        return result.float()


class Calibration(Program):
    name = "calibration"
    description = "torch.ao: calibrating a ResNet-18 for quantisation, on 16 images"
    target = 1.5
    libraries = ("torchvision", "torch.ao.quantization")

    def __init__(self) -> None:
        from torch.ao import quantization
        from torchvision.models.quantization import resnet18

        model = resnet18().eval()
        model.fuse_model()
        model.qconfig = quantization.get_default_qconfig("x86")  # type: ignore[no-untyped-call]
        self.model = quantization.prepare(model)  # type: ignore[no-untyped-call]
        self.batches = torch.randn(2, 8, 3, 224, 224)

    @torch.no_grad()
    def turn(self) -> list[Tensor]:
        for batch in self.batches:
            self.model(batch)
        return [each for name, each in self.model.named_buffers() if name.endswith("histogram")]


class Recommender(Program):
    name = "recommender"
    description = "A sparse EmbeddingBag with Adagrad: 4 steps of 8192 bags of 30 ids"
    target = 2
    tolerance = 1e-4
    ITEMS, WIDTH = 500_000, 64

    def __init__(self) -> None:
        table = nn.EmbeddingBag(self.ITEMS, self.WIDTH, mode="sum", sparse=True)
        self.model = nn.Sequential(table, nn.Linear(self.WIDTH, 1))
        # With no initial sum, a first step would be the sign of a gradient that may be all noise.
        self.optimizer = torch.optim.Adagrad(self.model.parameters(), initial_accumulator_value=0.1)
        # Log-uniform ranks, so that a few items are in many bags.
        ranks = (self.ITEMS ** torch.rand(4, 8192, 30, dtype=torch.float64)).long() - 1
        self.bags = torch.randperm(self.ITEMS)[ranks]
        self.clicks = torch.randint(2, (4, 8192, 1)).float()

    def turn(self) -> list[Tensor]:
        for bags, clicks in zip(self.bags, self.clicks, strict=True):
            self.optimizer.zero_grad()
            loss = nn.functional.binary_cross_entropy_with_logits(self.model(bags), clicks)
            torch.autograd.backward(loss)
            self.optimizer.step()
        return [loss]

    def comparable(self, result: list[Tensor]) -> list[Tensor]:
        gradient = next(self.model.parameters()).grad
        assert gradient is not None
        # The loss is a mean over the bags, which would hide the gradient in the tolerance.
        return [*result, gradient.coalesce().values() * self.bags.size(1)]


class TransformerStep(Program):
    """Nearly all its work is arithmetic, so it shows what the plug-in costs."""

    name = "transformer"
    description = "A transformer's training step: 4 layers of width 256, 2048 tokens"
    target = 0.99
    tolerance = 1e-5
    VOCABULARY, WIDTH = 4000, 256

    def __init__(self) -> None:
        layer = nn.TransformerEncoderLayer(self.WIDTH, 4, 4 * self.WIDTH, 0, batch_first=True)
        self.model = nn.Sequential(
            nn.Embedding(self.VOCABULARY, self.WIDTH),
            nn.TransformerEncoder(layer, 4),
            nn.Linear(self.WIDTH, self.VOCABULARY),
        )
        self.optimizer = torch.optim.AdamW(self.model.parameters())
        self.tokens, self.labels = torch.randint(self.VOCABULARY, (2, 16, 128))

    def turn(self) -> list[Tensor | None]:
        self.optimizer.zero_grad()
        logits = self.model(self.tokens)
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), self.labels.flatten())
        torch.autograd.backward(loss)
        self.optimizer.step()
        return [loss, *(parameter.grad for parameter in self.model.parameters())]
