"""Under each feature of PyTorch, a call does what it does in stock, or fails as it does."""

import warnings

import pytest
import torch
from torch._dispatch.python import enable_python_dispatcher
from torch.nn.utils import rnn
from torch.utils._pytree import tree_leaves

import opsift
from opsift import _environment

from .support import settings
from .support.compare import counted

X = (torch.arange(35.0, dtype=torch.float64) * 11 % 35 - 17).reshape(7, 5)  # no two are equal
INDEX = torch.tensor([2, 0])
BATCH_SIZES = torch.tensor([3, 2, 1])

# Our kernels for these run above autograd, so they meet the most of PyTorch.
COMPOSITE = {
    "where with a number": lambda x: torch.where(x > 0, x, 2.0),
    "argsort": lambda x: x.gather(0, x.argsort(0)),
    "msort": lambda x: x.msort(),
    "repeat_interleave": lambda x: x[:2].repeat_interleave(INDEX, 0),
    "repeat evenly": lambda x: x.repeat_interleave(2, 1),
    "one_hot": lambda x: x[:2] * torch.nn.functional.one_hot(INDEX, 5),
    "quantile": lambda x: x.quantile(0.5, 1),
    "pad_sequence": lambda x: rnn.pad_sequence([x, x[:2]], True, 1.0),
    "pad_packed": lambda x: torch._pad_packed_sequence(x, BATCH_SIZES, True, 1.0, 4)[0],
}
CALLS = {
    **COMPOSITE,
    "pack": lambda x: torch._pack_padded_sequence(x, torch.tensor([3, 2, 2, 1, 1]), False)[0],
    "clone": lambda x: x.clone(),
    "cat": lambda x: torch.cat([x, x]),
    "stack": lambda x: torch.stack([x, x], 1),
    "where": lambda x: torch.where(x > 0, x, -x),
    "nonzero": lambda x: x[x.nonzero(as_tuple=True)],
    "masked_select": lambda x: x.masked_select(x > 0),
    "masked_fill": lambda x: x.masked_fill(x > 0, 3),
    "masked_scatter": lambda x: x.masked_scatter(x > 0, x),
    "index_fill": lambda x: x.index_fill(1, INDEX, 3),
    "index_copy": lambda x: x.index_copy(1, INDEX, x[:, :2]),
    "index_select": lambda x: x.index_select(1, INDEX),
    "index_put": lambda x: x.index_put((INDEX,), x[1]),
    "take": lambda x: x.take(INDEX),
    "scatter": lambda x: x.scatter(0, INDEX[None], x[:1, :2]),
    "searchsorted": lambda x: x * torch.searchsorted(BATCH_SIZES.flip(0), x.long()),
    "bucketize": lambda x: x * torch.bucketize(x.long(), BATCH_SIZES.flip(0)),
    "isin": lambda x: x * torch.isin(x.long(), INDEX),
    "cumsum": lambda x: x.cumsum(0),
    "scatter_add": lambda x: x.scatter_add(0, INDEX[None], x[:1, :2]),
    "scatter_reduce": lambda x: x.scatter_reduce(0, INDEX[None], x[1:2, :2], "amax"),
    "index_add": lambda x: x.index_add(1, INDEX, x[:, :2]),
    "index_reduce": lambda x: x.index_reduce(1, INDEX, x[:, 3:], "amin"),
    "kthvalue": lambda x: x.kthvalue(2).values,
    "topk": lambda x: x.topk(2).values,
    "median": lambda x: x.median(0).values,
    "sum": lambda x: x * (x > 0).sum(0),
    "any": lambda x: x * (x > 9).any(0),
    "histc": lambda x: x.double().histc(4),
    "bincount": lambda x: x.long().abs().flatten().bincount(),
    "max": lambda x: x.max(1).values,
    "argmin": lambda x: x.take(x.argmin(0)),
    "aminmax": lambda x: x.aminmax(dim=0).max,
    "cummax": lambda x: x.cummax(0).values,
    "mode": lambda x: x.mode(1).values,
    "sort": lambda x: x.sort(0).values,
    "unique": lambda x: x.unique(),
}
FAMILIES = {name: name for name in CALLS} | {
    "where with a number": "where",
    "repeat evenly": "repeat_interleave",
    "argsort": "sort",
    "msort": "sort",
    "pad_packed": "pad_packed_sequence",
    "pack": "pack_padded_sequence",
}

# Under each setting that is not named here, every call that stock accepts must be served. Some
# take a composite operator apart, and vmap turns index_select into gather, index_copy into
# scatter and bucketize into searchsorted.
TAKEN_APART = {"quantile", "pad_sequence", "pad_packed"}
MAY_GO_UNSERVED = {
    "forward_mode": TAKEN_APART,
    "wrapper_subclass": TAKEN_APART,
    "vmap": {"bucketize", "index_copy", "index_select"},
    "per_sample_gradients": TAKEN_APART | {"bucketize", "index_copy", "index_select", "one_hot"},
    "hessian": TAKEN_APART | {"one_hot"},
    **dict.fromkeys(["flush_denormal_mode", "meta", "sparse", "quantized", "nested"], CALLS),
}
# Wherever it needs a derivative, this runs as its parts, which count as `clone`.
BECOMES_A_CLONE = {"repeat evenly"}
# Flushing is left to stock, and so is the copy of a zero tensor that a Hessian makes.
NOT_STRICT = {"flush_denormal_mode", "hessian"}


@pytest.fixture(params=[False, True], ids=["plain", "compare"])
def either_mode(request, monkeypatch):
    """As under `opsift run`, and as under `opsift run --compare`."""
    run = _environment.Run((), request.param, launcher=0, ledger_path="", ledger_name="")
    monkeypatch.setattr(_environment, "read_run", lambda: run)
    before = counted("mismatches")
    yield
    assert counted("mismatches") == before, opsift.report()


def plain(value):
    if isinstance(value, torch.Tensor):
        return value.dtype, value.shape, value.requires_grad, value.tolist()
    return value


def observe(setting, call):
    x = X.clone()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            result = setting(call, x)
        except Exception as error:
            return type(error)
    return [plain(each) for each in tree_leaves([result, x])]


def check_setting(setting, calls, strict=False):
    """Returns the names of the valid calls that their family did not serve."""
    expected = {name: observe(setting, call) for name, call in calls.items()}
    actual, unserved = {}, set()
    with opsift.enable(strict=strict):
        for name, call in calls.items():
            before = counted("served", FAMILIES[name])
            actual[name] = observe(setting, call)
            if isinstance(expected[name], list) and counted("served", FAMILIES[name]) == before:
                unserved.add(name)
    assert any(isinstance(each, list) for each in expected.values()), "stock refuses them all"
    assert actual == expected
    return unserved


@pytest.mark.usefixtures("either_mode")
@pytest.mark.parametrize("setting", settings.EAGER)
def test_eager_features(setting):
    unserved = check_setting(settings.EAGER[setting], CALLS, strict=setting not in NOT_STRICT)
    assert unserved - BECOMES_A_CLONE <= set(MAY_GO_UNSERVED.get(setting, ()))


@pytest.mark.parametrize("setting", ["fake_tensors", "symbolic_trace", "inference_trace"])
def test_tracing_of_composite_operators(setting):
    check_setting(settings.TRACING[setting], COMPOSITE)


@pytest.mark.slow
@pytest.mark.parametrize("setting", settings.TRACING)
def test_tracing(setting):
    check_setting(settings.TRACING[setting], CALLS)


# The Python dispatcher takes one_hot apart before it reaches our kernel.
@pytest.mark.parametrize("name", sorted(CALLS.keys() - TAKEN_APART - BECOMES_A_CLONE - {"one_hot"}))
def test_the_python_dispatcher_follows_each_switch(name):
    """torch.compile runs on it, and it remembers the key at which it found each kernel."""

    def dispatched(call, x):
        with enable_python_dispatcher():
            return settings.with_gradient(call, x)

    expected = observe(settings.with_gradient, CALLS[name])
    for operator in torch._ops.get_cached_ops():  # as in a process that has traced nothing
        operator._dispatch_cache.clear()
    for _ in range(2):
        before = counted("served", FAMILIES[name])
        with opsift.enable():
            assert observe(dispatched, CALLS[name]) == expected
        assert counted("served", FAMILIES[name]) > before
        assert observe(dispatched, CALLS[name]) == expected


@pytest.mark.parametrize("join", [torch.cat, torch.stack])
def test_one_late_input_is_enough_for_a_derivative(join):
    """A list that needs none goes past autograd."""

    def late(x):
        return join([X, X, x])

    for setting in (settings.with_gradient, settings.forward_mode, settings.no_grad):
        expected, before = observe(setting, late), counted("served", join.__name__)
        with opsift.enable(strict=True):
            assert observe(setting, late) == expected
        assert counted("served", join.__name__) > before


@pytest.mark.parametrize("name", ["aten::cat", "aten::stack"])
def test_a_kernel_comes_and_goes_without_a_warning(name, capfd):
    stock = torch._C._dispatch_dump_table(name)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with opsift.enable():
            assert torch._C._dispatch_dump_table(name) != stock
    assert torch._C._dispatch_dump_table(name) == stock
    assert not capfd.readouterr().err


def written_in_place(x):
    outs = [x.new_empty(7) for _ in range(3)]
    return {
        x: lambda: x.index_fill_(0, INDEX, 1).masked_fill_(x > 9, 2).index_put_((INDEX,), X[0]),
        outs[0]: lambda: torch.quantile(X, 0.5, 1, out=outs[0]),
        outs[1]: lambda: torch.kthvalue(X, 2, out=(outs[1], INDEX.new_empty(7))),
        outs[2]: lambda: torch.stack(list(X[:, 0]), out=outs[2]),
    }


@pytest.mark.usefixtures("either_mode")
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_writes_raise_version_counters(mode):
    for target, write in written_in_place(X.clone()).items():
        with opsift.enable(strict=True), mode():
            write()
        assert target._version > 0


def test_inference_tensors_cannot_be_written_outside_the_mode():
    with torch.inference_mode():
        writes = written_in_place(X.clone())
    for write in writes.values():
        with opsift.enable(strict=True), pytest.raises(RuntimeError, match="inference tensor"):
            write()


@pytest.mark.usefixtures("either_mode")
def test_writes_spare_the_other_owner_of_copy_on_write_memory():
    for target, write in written_in_place(X.clone()).items():
        twin, before = target.fill_(20)._lazy_clone(), target.clone()
        with opsift.enable(strict=True):
            write()
        assert torch.equal(twin, before)
        assert not torch.equal(target, before)


@pytest.mark.parametrize("name", CALLS)
def test_reads_do_not_copy_copy_on_write_memory(name):
    lazy = X.clone()._lazy_clone()
    with opsift.enable(strict=True):
        CALLS[name](lazy)
    assert torch._C._is_cow_tensor(lazy)


def test_compare_saves_no_tensors_for_a_backward_pass():
    def saved_by(call, compare=False):
        saved = []
        hooks = torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None)
        with opsift.enable(compare=compare), hooks:
            call(settings.leaf(X))
        return len(saved)

    expected = [saved_by(call) for call in CALLS.values()]
    for (name, call), count in zip(CALLS.items(), expected, strict=True):
        before = counted("compared", FAMILIES[name])
        assert saved_by(call, compare=True) == count
        assert name in BECOMES_A_CLONE or counted("compared", FAMILIES[name]) > before


def test_compare_adds_nothing_to_a_profile():
    def events(compare=False):
        with opsift.enable(compare=compare), torch.autograd.profiler.profile() as profile:
            X.kthvalue(2)
        return [event.name for event in profile.function_events]

    expected = events()
    before = counted("compared", "kthvalue")
    assert events(compare=True) == expected
    assert counted("compared", "kthvalue") > before


@pytest.mark.parametrize("name", ["quantile", "pad_sequence", "pad_packed"])
def test_our_backward_passes_survive_a_change_of_the_input(name):
    """Some releases of PyTorch raise an error instead, for quantile."""

    def overwriting(x):
        copy = x.clone()
        result = CALLS[name](copy)
        copy.zero_()
        return result

    before = counted("served", FAMILIES[name])
    with opsift.enable(strict=True):
        actual = observe(settings.with_gradient, overwriting)
    assert counted("served", FAMILIES[name]) > before
    assert isinstance(actual, list)
    assert actual == observe(settings.with_gradient, CALLS[name])


def test_a_real_sequence_among_complex_ones_gets_a_real_gradient():
    real = settings.leaf(X)
    with opsift.enable():
        (rnn.pad_sequence([X * 1j, real]) * (2 + 1j)).real.sum().backward()
    assert torch.equal(real.grad, torch.full_like(X, 2))


def test_the_gradient_of_a_sequence_has_its_own_memory():
    sequence, upstream = settings.leaf(X), torch.ones(1, *X.shape, dtype=X.dtype)
    with opsift.enable(strict=True):
        rnn.pad_sequence([sequence], batch_first=True).backward(upstream)
    sequence.grad.zero_()
    assert upstream.all()


def test_every_overload_has_the_signature_that_we_expect():
    with opsift.enable():
        reasons = [reason for entry in opsift.stats().values() for reason in entry["fallbacks"]]
    assert not [reason for reason in reasons if "another signature" in reason]
