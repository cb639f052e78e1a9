"""A gloo group on loopback that stays up, and runs whatever calls the tests send to its ranks."""

import contextlib
import io
import multiprocessing
import os
from unittest import mock

import torch
import torch.distributed as dist

import opsift
from opsift.distributed import _operators, _search


class Ranks:
    def __init__(self, count, folder):
        # Each rank is forked from one server, so PyTorch is imported once.
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["torch"])
        self.count = count
        self._pipes, self._processes = [], []
        for rank in range(count):
            ours, theirs = context.Pipe()
            arguments = (rank, count, (folder / "rendezvous").as_uri(), theirs)
            self._processes.append(context.Process(target=_serve, args=arguments, daemon=True))
            self._processes[-1].start()
            theirs.close()
            self._pipes.append(ours)

    def run(self, calls):
        """Rank r makes calls[r], which takes no arguments. Returns each result or exception."""
        for pipe, call in zip(self._pipes, calls, strict=True):
            _send(pipe, call)
        return [_receive(pipe) for pipe in self._pipes]

    def close(self):
        for pipe in self._pipes:
            pipe.close()
        for process in self._processes:
            process.join()


def _send(pipe, message):
    """Plain pickling cannot carry every dtype."""
    saved = io.BytesIO()
    torch.save(message, saved)
    pipe.send_bytes(saved.getvalue())


def _receive(pipe):
    return torch.load(io.BytesIO(pipe.recv_bytes()), weights_only=False)


def _serve(rank, count, rendezvous, pipe):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(1 + rank % 2)
    dist.init_process_group("gloo", rendezvous, rank=rank, world_size=count)
    with contextlib.suppress(EOFError):
        while True:
            call = _receive(pipe)
            try:
                outcome = call()
            except Exception as error:
                outcome = error
            _send(pipe, outcome)
    dist.destroy_process_group()


# What follows runs on a rank, around one of the tests' calls.


def searching_with(settings, call):
    with mock.patch.multiple(_search, **settings):
        return call()


def measured(call):
    """The result, the bytes of all messages, and the length of the vector in each round."""
    with (
        mock.patch.object(dist, "all_reduce", wraps=dist.all_reduce) as exchange,
        mock.patch.object(_search, "_sieve", wraps=_search._sieve) as sieve,
    ):
        result = call()
    sent = sum(each.args[0].nbytes for each in exchange.call_args_list)
    return result, sent, [each.args[0].length for each in sieve.call_args_list]


def out_of_memory(call):
    with mock.patch.object(_operators, "sieve", side_effect=MemoryError("no memory for scratch")):
        return call()


def under_plugin(call):
    with opsift.enable(strict=True):
        return call()


def in_subgroup(members, call):
    return call(group=dist.new_group(members))


def with_shards_from(make, call):
    """For shards that would not survive pickling as they are."""
    return call(make())


def keeps_random_state(call):
    before = torch.get_rng_state()
    call()
    return torch.equal(before, torch.get_rng_state())
