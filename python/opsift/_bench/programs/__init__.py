"""Whole programs on real libraries, for `opsift bench --programs`.

A program imports its libraries when it is made, so that a missing one costs only that program.
"""

from .graphs import LinkPrediction, VoxelPooling
from .metrics import ArrayStatistics, RankingMetrics, SegmentationScores
from .models import Calibration, Pruning, Recommender, TiesMerge, TransformerStep
from .program import Program

__all__ = ["PROGRAMS", "Program"]

PROGRAMS: list[type[Program]] = [
    RankingMetrics,
    SegmentationScores,
    Pruning,
    TiesMerge,
    Calibration,
    LinkPrediction,
    VoxelPooling,
    Recommender,
    ArrayStatistics,
    TransformerStep,
]
