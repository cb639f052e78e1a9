"""The median of values sharded over gloo ranks on loopback, against gathering them on one rank.

Bytes are what the loopback interface carried, headers included, so leave it otherwise idle.
"""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import torch
import torch.distributed as dist
import torch.multiprocessing

import opsift
import opsift.distributed


def loopback_bytes():
    lines = Path("/proc/net/dev").read_text().splitlines()
    return next(int(line.split(":")[1].split()[0]) for line in lines if line.split()[0] == "lo:")


def measure(job, repeats):
    """What `job` returns, its median time until all ranks are done, and its bytes."""
    times, traffic = [], []
    for _ in range(repeats):
        dist.barrier()
        start, before = time.perf_counter(), loopback_bytes()
        dist.barrier()
        result = job()
        dist.barrier()
        times.append(time.perf_counter() - start)
        traffic.append(loopback_bytes() - before)
    return result, statistics.median(times), statistics.median(traffic)


def run_rank(rank, options, rendezvous):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    dist.init_process_group("gloo", rendezvous, rank=rank, world_size=options.ranks)
    cpus = len(os.sched_getaffinity(0))
    shard = torch.randn(options.size // options.ranks, generator=torch.manual_seed(rank))
    size = len(shard) * options.ranks
    k = (size + 1) // 2
    # The rank that gathers has its buffer ready, and then every CPU to itself.
    whole = torch.zeros(size) if rank == 0 else None

    def sharded():
        torch.set_num_threads(max(cpus // options.ranks, 1))
        return opsift.distributed.kthvalue(shard, k).values

    def gathered():
        torch.set_num_threads(cpus)
        dist.gather(shard, list(whole.chunk(options.ranks)) if rank == 0 else None)
        return whole.kthvalue(k).values if rank == 0 else None

    rows = {"opsift.distributed.kthvalue": measure(sharded, options.repeats)}
    with opsift.enable(only=["kthvalue"]):
        rows["gather, then opsift's kthvalue"] = measure(gathered, options.repeats)
    rows["gather, then stock kthvalue"] = measure(gathered, min(options.repeats, 3))
    dist.destroy_process_group()
    if rank == 0:
        show(rows, f"{size:,} float32 values, {options.ranks} ranks, {cpus} CPUs", whole.nbytes)


def show(rows, title, data_bytes):
    ours, our_seconds, _ = next(iter(rows.values()))
    print(f"{title}\n{'':32} {'ms':>8} {'x ours':>8} {'bytes sent':>13} {'of the data':>12}")
    for name, (median, seconds, sent) in rows.items():
        if median != ours:
            raise SystemExit(f"{name} gives {median}, not {ours}")
        print(
            f"{name:32} {seconds * 1e3:8.1f} {seconds / our_seconds:8.1f} {sent:13,.0f} "
            f"{sent / data_bytes:12.2%}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--size", type=int, default=100_000_000, help="values on all ranks")
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rendezvous = Path(folder, "rendezvous").as_uri()
        torch.multiprocessing.spawn(run_rank, (options, rendezvous), options.ranks)


if __name__ == "__main__":
    main()
