"""Programs on graphs and point clouds."""

import torch
from torch import Tensor, nn

from .program import Program


class LinkPrediction(Program):
    """Its sampling is NumPy's work, which the PyTorch plug-in does not touch."""

    name = "links"
    description = "torch_geometric: sampling negative edges, and a training step on 300k edges"
    target = None
    libraries = ("torch_geometric",)
    tolerance = 1e-4
    NODES, EDGES, WIDTH = 50_000, 300_000, 32

    def __init__(self) -> None:
        from torch_geometric.nn import GraphSAGE

        self.model = GraphSAGE(self.WIDTH, self.WIDTH, num_layers=2)
        self.optimizer = torch.optim.Adam(self.model.parameters())
        self.features = torch.randn(self.NODES, self.WIDTH)
        self.edges = torch.randint(self.NODES, (2, self.EDGES))

    def turn(self) -> list[Tensor]:
        from torch_geometric.utils import negative_sampling

        absent = negative_sampling(self.edges, self.NODES)
        sources, targets = torch.cat([self.edges, absent], 1)
        is_present = (torch.arange(len(sources)) < self.EDGES).float()
        self.optimizer.zero_grad()
        nodes = self.model(self.features, self.edges)
        scores = (nodes[sources] * nodes[targets]).sum(1)
        loss = nn.functional.binary_cross_entropy_with_logits(scores, is_present)
        torch.autograd.backward(loss)
        self.optimizer.step()
        return [absent, loss, *(parameter.grad for parameter in self.model.parameters())]


class VoxelPooling(Program):
    name = "voxels"
    description = "torch_geometric: pooling 400k points and their features into voxels"
    target = 10
    libraries = ("torch_geometric",)
    tolerance = 1e-5
    CLOUDS, POINTS, SIDE = 4, 100_000, 64

    def __init__(self) -> None:
        # Scans are surfaces, so these points lie near a sphere within the unit cube.
        count = self.CLOUDS * self.POINTS
        directions = nn.functional.normalize(torch.randn(count, 3))
        self.positions = 0.5 + directions * (0.4 + 0.05 * torch.rand(count, 1))
        self.features = torch.randn(count, 32)
        self.clouds = torch.arange(self.CLOUDS).repeat_interleave(self.POINTS)

    def turn(self) -> list[Tensor]:
        from torch_geometric.utils import scatter

        # The library's own voxel_grid() needs a compiled extension.
        places = torch.cat([self.clouds[:, None], (self.positions * self.SIDE).long()], 1)
        voxels, members = torch.unique(places, dim=0, return_inverse=True)
        return [
            voxels,
            scatter(self.features, members, reduce="max"),
            scatter(self.positions, members, reduce="mean"),
        ]
