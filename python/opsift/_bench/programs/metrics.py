"""Programs that score a model's predictions."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .program import Program


def _scores_and_labels(count: int) -> tuple[Tensor, Tensor]:
    """The output of a fair classifier, for a label that one sample in five has."""
    labels = (torch.rand(count) < 0.2).long()
    return torch.sigmoid(torch.randn(count) + 1.5 * labels - 2), labels


class RankingMetrics(Program):
    name = "ranking"
    description = "torchmetrics: AUROC, average precision and calibration of 3M scores"
    target = 6
    libraries = ("torchmetrics",)
    tolerance = 1e-5

    def __init__(self) -> None:
        from torchmetrics import AUROC, AveragePrecision, CalibrationError

        self.metrics = [AUROC("binary"), AveragePrecision("binary"), CalibrationError("binary")]
        scores, labels = _scores_and_labels(3_000_000)
        self.batches = list(zip(scores.chunk(10), labels.chunk(10), strict=True))

    def reset(self) -> None:
        for metric in self.metrics:
            metric.reset()

    def turn(self) -> list[Tensor]:
        for batch in self.batches:
            for metric in self.metrics:
                metric.update(*batch)
        return [metric.compute() for metric in self.metrics]


class SegmentationScores(Program):
    name = "segmentation"
    description = "torchmetrics and MONAI: IoU and Dice of 2 images with 19 classes"
    target = 1.9
    libraries = ("torchmetrics", "monai")
    tolerance = 1e-6
    CLASSES = 19

    def __init__(self) -> None:
        from monai.metrics import DiceMetric
        from torchmetrics import JaccardIndex
        from torchmetrics.segmentation import MeanIoU

        regions = torch.randint(self.CLASSES, (2, 16, 32))
        self.labels = regions.repeat_interleave(32, 1).repeat_interleave(32, 2)
        self.logits = torch.randn(2, self.CLASSES, 512, 1024)
        self.logits.scatter_(1, self.labels[:, None], 3, reduce="add")
        self.jaccard = JaccardIndex("multiclass", num_classes=self.CLASSES)
        self.mean_iou = MeanIoU(self.CLASSES, input_format="index")
        self.dice = DiceMetric()

    def reset(self) -> None:
        for metric in self.jaccard, self.mean_iou, self.dice:
            metric.reset()

    def turn(self) -> list[Tensor]:
        from monai.networks import one_hot

        predicted = self.logits.argmax(1)
        self.jaccard.update(self.logits, self.labels)
        self.mean_iou.update(predicted, self.labels)
        self.dice(*(one_hot(each[:, None], self.CLASSES) for each in (predicted, self.labels)))
        return [self.jaccard.compute(), self.mean_iou.compute(), self.dice.aggregate()]


class ArrayStatistics(Program):
    """All its work is NumPy's, which the PyTorch plug-in does not touch."""

    name = "statistics"
    description = "scikit-learn and SciPy: ROC AUC, scalers and Spearman's rho"
    target = None
    libraries = ("sklearn", "scipy")

    def __init__(self) -> None:
        self.scores, self.labels = (each.numpy() for each in _scores_and_labels(1_000_000))
        self.features = torch.randn(100_000, 10).exp().numpy()

    def turn(self) -> list[Any]:
        from scipy.stats import spearmanr
        from sklearn.metrics import roc_auc_score
        from sklearn.preprocessing import QuantileTransformer, RobustScaler

        return [
            np.float64(roc_auc_score(self.labels, self.scores)),
            RobustScaler().fit_transform(self.features),
            QuantileTransformer(random_state=0).fit_transform(self.features),
            spearmanr(self.features).statistic,
        ]
