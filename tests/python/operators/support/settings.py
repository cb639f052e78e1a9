"""The features of PyTorch that an operator must live with.

Each setting takes a function of one float64 matrix, and the matrix, and returns what a program
could observe: tensors, and plain values to be compared with ==.
"""

import io

import torch
from torch import func
from torch._dynamo.testing import CompileCounterWithBackend
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad, functional
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only
from torch.utils.checkpoint import checkpoint

EAGER, TRACING = {}, {}


def listed_in(table):
    return lambda setting: table.setdefault(setting.__name__, setting)


def leaf(x):
    return x.clone().requires_grad_()


def loss_of(function):
    return lambda x: function(x).square().sum()


def with_gradient(function, x):
    x = leaf(x)
    result = function(x)
    return result, torch.autograd.grad(result.square().sum(), x)


def taller(x):
    return torch.cat([x, x[:2] + 0.5])


@listed_in(EAGER)
def forward_mode(function, x):
    with forward_ad.dual_level():
        return tuple(forward_ad.unpack_dual(function(forward_ad.make_dual(x, x.flip(0)))))


@listed_in(EAGER)
def tangent_that_arrives_in_the_backward_pass(function, x):
    x = leaf(x)
    with forward_ad.dual_level():
        result = function(x)
        upstream = forward_ad.make_dual(torch.ones_like(result), result.detach().clone())
        return tuple(forward_ad.unpack_dual(*torch.autograd.grad(result, x, upstream)))


@listed_in(EAGER)
def batched_gradients(function, x):
    return functional.jacobian(function, x, vectorize=True)


@listed_in(EAGER)
def batched_second_gradients(function, x):
    return functional.hessian(loss_of(function), x, vectorize=True)


@listed_in(EAGER)
def vmap_over_the_backward_pass(function, x):
    x = leaf(x)
    result = function(x)
    return func.vmap(lambda v: torch.autograd.grad(result, x, v))(torch.stack([result, -result]))


@listed_in(EAGER)
def vmap(function, x):
    return func.vmap(function)(torch.stack([x, -x]))


@listed_in(EAGER)
def vmap_over_something_else(function, x):
    return with_gradient(lambda x: func.vmap(lambda s: s * function(x))(torch.arange(2)), x)


@listed_in(EAGER)
def per_sample_gradients(function, x):
    return func.vmap(func.grad(loss_of(function)))(torch.stack([x, -x]))


@listed_in(EAGER)
def hessian(function, x):
    return func.hessian(loss_of(function))(x)


@listed_in(EAGER)
def functionalize(function, x):
    return func.functionalize(function)(x)


@listed_in(EAGER)
def change_of_the_result_before_the_backward_pass(function, x):
    return with_gradient(lambda x: function(x).mul_(2), x)


@listed_in(EAGER)
def checkpointing(function, x):
    return with_gradient(lambda x: checkpoint(function, x, use_reentrant=False), x)


@listed_in(EAGER)
def no_grad(function, x):
    with torch.no_grad():
        return function(leaf(x))


@listed_in(EAGER)
def inference_mode(function, x):
    outsider = leaf(x)
    with torch.inference_mode():
        insider = x.clone()
        inside = function(insider), function(outsider)
    results = *inside, function(insider)
    return results, [result.is_inference() for result in results]


@listed_in(EAGER)
def backward_passes_in_other_modes(function, x):
    x = leaf(x)
    loss, gradients = loss_of(function)(x), []
    for mode in (torch.inference_mode(), torch.autocast("cpu"), torch.autograd.detect_anomaly()):
        with mode:
            gradients += torch.autograd.grad(loss, x, retain_graph=True)
    return gradients


@listed_in(EAGER)
def autocast(function, x):
    with torch.autocast("cpu"):
        return function(x.float()), function(x.bfloat16())


@listed_in(EAGER)
def deterministic_mode(function, x):
    torch._C._set_deterministic_algorithms(True)  # the public function imports the compiler
    try:
        return with_gradient(function, x)
    finally:
        torch._C._set_deterministic_algorithms(False)


@listed_in(EAGER)
def flush_denormal_mode(function, x):
    denormals = (x * 1e-43).float()
    torch.set_flush_denormal(True)
    try:
        return function(denormals) == 0
    finally:
        torch.set_flush_denormal(False)


@listed_in(EAGER)
def profiler(function, x):
    with torch.autograd.profiler.profile() as profile:
        result = function(x)
    return result, [event.name for event in profile.function_events if not event.cpu_parent]


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        self.seen.append(str(operator))
        return operator(*args, **(kwargs or {}))


@listed_in(EAGER)
def dispatch_mode(function, x):
    with Recorder() as recorder:
        results = [with_gradient(function, x)]
        with torch.inference_mode():
            results.append(function(x))
    return results, recorder.seen


class Marked(torch.Tensor):
    pass


class Wrapper(torch.Tensor):
    """Has no memory of its own."""

    def __new__(cls, inner):
        wrapper = cls._make_wrapper_subclass(cls, inner.shape, inner.stride(), dtype=inner.dtype)
        wrapper.wrapped = inner
        return wrapper

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        args, kwargs = tree_map_only(cls, lambda each: each.wrapped, (args, kwargs or {}))
        return tree_map_only(torch.Tensor, cls, operator(*args, **kwargs))


@listed_in(EAGER)
def subclass(function, x):
    result = function(x.as_subclass(Marked))
    return result.as_subclass(torch.Tensor), type(result)


@listed_in(EAGER)
def wrapper_subclass(function, x):
    result = function(Wrapper(x))
    return getattr(result, "wrapped", result), type(result)


def outline(tensor):
    return tensor.device, tensor.dtype, tuple(tensor.shape), tensor.stride()


@listed_in(EAGER)
def meta(function, x):
    return outline(function(x.to("meta")))


@listed_in(EAGER)
def sparse(function, x):
    result = function(x.to_sparse())
    return result.to_dense(), result.layout


@listed_in(EAGER)
def quantized(function, x):
    result = function(torch.quantize_per_tensor(x.float(), 0.5, 0, torch.qint8))
    return result.dequantize(), result.dtype


@listed_in(EAGER)
def nested(function, x):
    return function(torch.nested.nested_tensor([x[0], x[1, :2]])).unbind()


@listed_in(EAGER)
def copy_on_write(function, x):
    return function(x._lazy_clone())


@listed_in(EAGER)
def shared_memory(function, x):
    return function(x.clone().share_memory_())


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def torchscript(function, x):
    traced, file = torch.jit.trace(Module(function), x, check_trace=False), io.BytesIO()
    torch.jit.save(traced, file)
    file.seek(0)
    loaded = torch.jit.load(file)
    # The executor optimises after the first runs.
    runs = [with_gradient(loaded, x) for _ in range(3)]
    return runs, [node.kind() for node in traced.graph.nodes()]


if hasattr(torch.jit, "trace"):  # newer releases have no TorchScript
    listed_in(EAGER)(torchscript)


@listed_in(TRACING)
def fake_tensors(function, x):
    with FakeTensorMode(allow_non_fake_inputs=True) as mode:
        return outline(function(mode.from_tensor(x)))


@listed_in(TRACING)
def symbolic_trace(function, x):
    return make_fx(function, tracing_mode="symbolic", _allow_non_fake_inputs=True)(x).code


@listed_in(TRACING)
def inference_trace(function, x):
    """With no autograd to take a composite operator apart, the tracer decides whether to."""
    with torch.inference_mode():
        return symbolic_trace(function, x)


@listed_in(TRACING)
def compile_with_dynamic_shapes(function, x):
    """The counts show a new graph break, and a recompilation for another size."""
    torch.compiler.reset()
    counter = CompileCounterWithBackend("aot_eager")
    function = torch.compile(function, backend=counter, dynamic=True)
    results = with_gradient(function, x), with_gradient(function, taller(x))
    return results, counter.frame_count, counter.op_count


@listed_in(TRACING)
def compiled_autograd(function, x):
    torch.compiler.reset()
    x = leaf(x)
    loss = loss_of(function)(x)
    with torch._dynamo.compiled_autograd._enable(torch.compile(backend="aot_eager")):
        loss.backward()
    return x.grad


@listed_in(TRACING)
def export(function, x):
    shapes = [{0: torch.export.Dim.AUTO}]
    program = torch.export.export(Module(function), (x,), dynamic_shapes=shapes)
    decomposed = program.run_decompositions()
    graphs = [each.graph_module.code for each in (program, decomposed)]
    return graphs, str(list(program.range_constraints.values())), decomposed.module()(x)
