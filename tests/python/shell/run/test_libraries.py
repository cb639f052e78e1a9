"""Other people's libraries, unmodified, under `opsift run --compare`. The extra `slow` has them."""

import re

import pytest

pytestmark = pytest.mark.slow

GENERATE = """
    import torch, transformers
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    torch.manual_seed(0)
    prompts = torch.tensor([[464, 3139, 286, 4881, 318], [50256, 50256, 7454, 2402, 257]])
    print(model.generate(
        prompts, attention_mask=prompts != 50256, pad_token_id=50256, max_new_tokens=12,
        do_sample=True, top_k=50, top_p=0.9, repetition_penalty=1.1,
    ).tolist())
"""
METRICS = """
    import torch
    from torchmetrics import AUROC, ConfusionMatrix
    torch.manual_seed(0)
    scores, labels = torch.randn(100_000, 5).softmax(1), torch.randint(5, (100_000,))
    print(AUROC("binary")(scores[:, 0].round(decimals=3), labels == 0).item())
    print(AUROC("multiclass", num_classes=5, ignore_index=4)(scores, labels).item())
    print(ConfusionMatrix("multiclass", num_classes=5, ignore_index=4)(scores, labels).tolist())
"""
PRUNE = """
    import torch
    from torch.nn.utils import prune
    torch.manual_seed(0)
    layers = [torch.nn.Linear(512, 512) for _ in range(3)]
    prune.l1_unstructured(layers[0], "weight", 0.3)
    prune.ln_structured(layers[1], "weight", 0.5, n=2, dim=0)
    weights = [(layer, "weight") for layer in layers]
    prune.global_unstructured(weights, prune.L1Unstructured, amount=0.2)
    print(sum(layer.weight.count_nonzero().item() for layer in layers))
"""
PACKED_LSTM = """
    import torch
    from torch.nn.utils import rnn
    torch.manual_seed(0)
    embedding, lstm = torch.nn.Embedding(100, 32), torch.nn.LSTM(32, 32, 2, bidirectional=True)
    parameters = [*embedding.parameters(), *lstm.parameters()]
    lengths = torch.randperm(40) + 1
    padded = rnn.pad_sequence([embedding(torch.randint(100, (n,))) for n in lengths])
    outputs, _ = lstm(rnn.pack_padded_sequence(padded, lengths, enforce_sorted=False))
    rnn.pad_packed_sequence(outputs)[0].square().mean().backward()
    torch.optim.SGD(parameters, lr=1).step()
    print([parameter.sum().item() for parameter in parameters])
"""


@pytest.mark.parametrize(
    ("program", "families"),
    [
        (GENERATE, ["topk", "sort", "scatter", "masked_fill", "cat"]),
        (METRICS, ["sort", "index", "nonzero"]),
        (PRUNE, ["topk", "index_put"]),
        (PACKED_LSTM, ["pad_sequence", "pack_padded_sequence", "pad_packed_sequence"]),
    ],
    ids=["generate", "metrics", "prune", "packed LSTM"],
)
def test_it_is_served_and_prints_what_stock_prints(python, command, write, program, families):
    script = write("script.py", program)
    result = command("run", "--compare", script)
    print(result.stderr)
    assert result.returncode == 0
    assert result.stdout == python(script).stdout
    for family in families:
        assert re.search(rf"\n{family} +[1-9]", result.stderr)
