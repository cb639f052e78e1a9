"""A program that gains nothing from opsift gets the very same numbers."""

import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

import opsift

from .support.compare import assert_same_values

VOCABULARY, WIDTH, HEADS, PADDING = 50, 32, 4, 0


def rotated(x, start):
    half = x.shape[-1] // 2
    angles = torch.arange(start, start + x.shape[-2])[:, None] * 0.5 ** torch.arange(half)
    angles = torch.cat([angles, angles], -1)
    return x * angles.cos() + torch.cat([-x[..., half:], x[..., :half]], -1) * angles.sin()


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.to_heads = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.from_heads = nn.Linear(WIDTH, WIDTH)
        self.perceptron = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 64), nn.GELU(), nn.Linear(64, WIDTH)
        )

    def forward(self, x, past):
        query, key, value = self.to_heads(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        start = 0 if past is None else past.shape[-2]
        present = torch.stack([rotated(key, start), value])
        if past is not None:
            present = torch.cat([past, present], -2)
        scores = rotated(query, start) @ present[0].mT / WIDTH**0.5
        future = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(start + 1)
        attended = scores.masked_fill(future, -torch.inf).softmax(-1) @ present[1]
        x = x + self.from_heads(attended.transpose(1, 2).reshape(x.shape))
        return x + self.perceptron(x), present


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, WIDTH)
        self.blocks = nn.ModuleList([Block(), Block()])
        self.head = nn.Linear(WIDTH, VOCABULARY)

    def forward(self, tokens, cache=(None, None)):
        x, presents = self.embedding(tokens), []
        for block, past in zip(self.blocks, cache, strict=True):
            x, present = block(x, past)
            presents.append(present)
        return self.head(x), presents


def train(model):
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    for _ in range(3):
        texts = [torch.randint(1, VOCABULARY, (length,)) for length in (24, 9, 17, 30)]
        tokens = pad_sequence(texts, batch_first=True, padding_value=PADDING)
        logits, labels = model(tokens[:, :-1])[0], tokens[:, 1:]
        is_text = labels != PADDING
        loss = -logits[is_text].log_softmax(-1).gather(1, labels[is_text, None]).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield loss
        yield from (parameter.grad for parameter in model.parameters())


@torch.no_grad()
def generate(model):
    """Greedy, and never the same token twice."""
    tokens = torch.randint(1, VOCABULARY, (2, 5))
    logits, cache = model(tokens)
    for _ in range(12):
        chosen = logits[:, -1].scatter(1, tokens, -torch.inf).argmax(-1, keepdim=True)
        tokens = torch.cat([tokens, chosen], 1)
        logits, cache = model(chosen, cache)
        yield logits
    yield tokens


def all_numbers():
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = Transformer()
        return [*train(model), *generate(model)]


def served(family):
    return opsift.stats().get(family, {}).get("served", 0)


@pytest.mark.parametrize("strict", [False, True])
def test_training_and_generation_are_bit_identical(strict):
    expected = all_numbers()
    families = [
        "cat",
        "clone",
        "gather",
        "index",
        "index_select",
        "masked_fill",
        "pad_sequence",
        "scatter",
        "stack",
    ]
    before = {family: served(family) for family in families}
    with opsift.enable(strict=strict):
        actual = all_numbers()
    if strict:
        assert [family for family in families if served(family) == before[family]] == []
    for ours, stock in zip(actual, expected, strict=True):
        assert ours.isfinite().all()
        assert_same_values(ours, stock)
