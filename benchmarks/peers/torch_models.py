"""Each model in PyTorch, written for speed on the CPU: one product per distance, and no needless tensor."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass
class Model:
    """`costs` has a column per prototype, ordered by class; `constrain` runs after each step."""

    parameters: list[Tensor]
    costs: Callable[[Tensor], Tensor]
    constrain: Callable[[], object] = lambda: None
    block: int = 2048


class SquaredLengths(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """Along the last axis, with one pass each way and no temporary."""

    @staticmethod
    def forward(context: Any, rows: Tensor) -> Tensor:
        context.save_for_backward(rows)
        return torch.linalg.vector_norm(rows, dim=-1).square_()

    @staticmethod
    def backward(context: Any, pull: Tensor) -> Tensor:
        return context.saved_tensors[0] * (2 * pull).unsqueeze(-1)


def squared_lengths(rows: Tensor) -> Tensor:
    if rows.requires_grad and torch.is_grad_enabled():
        return SquaredLengths.apply(rows)
    return torch.linalg.vector_norm(rows, dim=-1).square_()


def squared_distances(samples: Tensor, points: Tensor) -> Tensor:
    return torch.addmm(squared_lengths(points), samples, points.t(), alpha=-2).add_(squared_lengths(samples)[:, None])


def glvq(points: Tensor) -> Model:
    return Model([points], lambda x: squared_distances(x, points))


def gmlvq(points: Tensor) -> Model:
    matrix = (torch.eye(784) / 28).requires_grad_()
    return Model(
        [points, matrix], lambda x: squared_distances(x @ matrix, points @ matrix), lambda: matrix.div_(matrix.norm())
    )


def orthonormal(count: int, rank: int) -> Tensor:
    return torch.linalg.qr(torch.randn(count, 784, rank)).Q.transpose(1, 2).contiguous().requires_grad_()


def spanned(x: Tensor, points: Tensor, rows: Tensor) -> Tensor:
    offsets = torch.bmm(rows, points.unsqueeze(2)).flatten()
    return squared_lengths(torch.addmm(offsets, x, rows.view(-1, 784).t(), beta=-1).view(len(x), len(points), -1))


def local_gmlvq(points: Tensor) -> Model:
    rows = orthonormal(len(points), 32)
    return Model(
        [points, rows],
        lambda x: spanned(x, points, rows),
        lambda: rows.div_(rows.flatten(1).norm(dim=1)[:, None, None]),
    )


def gtlvq(points: Tensor) -> Model:
    rows = orthonormal(len(points), 12)

    def newton_schulz() -> None:
        rows.copy_(torch.baddbmm(rows, torch.bmm(rows, rows.transpose(1, 2)), rows, beta=1.5, alpha=-0.5))

    return Model([points, rows], lambda x: squared_distances(x, points) - spanned(x, points, rows), newton_schulz)


def cbc_cnn(components: Tensor) -> Model:
    layers: list[nn.Module] = []
    for i, (inputs, outputs) in enumerate([(1, 32), (32, 64), (64, 64), (64, 128)]):
        layers += [nn.Conv2d(inputs, outputs, 3), nn.SiLU(), *([nn.MaxPool2d(2)] if i % 2 else [])]
    extractor = nn.Sequential(*layers).to(memory_format=torch.channels_last)
    reasoning = torch.rand(10, 10, requires_grad=True)

    def costs(x: Tensor) -> Tensor:
        images = torch.cat([components, x]).view(-1, 1, 28, 28).to(memory_format=torch.channels_last)
        known, seen = functional.normalize(extractor(images).flatten(1)).split([10, len(x)])
        return 2 - (seen @ known.t()).relu() @ (reasoning / reasoning.sum(0))

    return Model([components, reasoning, *extractor.parameters()], costs, lambda: reasoning.clamp_(0, 1), 256)


def reclvq(sequences: Tensor) -> Model:
    encoder = nn.LSTM(28, 64, num_layers=2, bidirectional=True, batch_first=True)

    def costs(x: Tensor) -> Tensor:
        _, (states, _) = encoder(torch.cat([sequences, x]).view(-1, 28, 28))
        known, seen = states[-2:].transpose(0, 1).flatten(1).split([10, len(x)])
        return squared_distances(seen, known)

    return Model([sequences, *encoder.parameters()], costs, block=256)


def relative_difference(costs: Tensor, labels: Tensor) -> Tensor:
    by_class = costs if costs.shape[1] == 10 else costs.view(len(costs), 10, -1).min(2).values
    right = by_class.gather(1, labels[:, None])[:, 0]
    wrong = by_class.scatter(1, labels[:, None], torch.inf).min(1).values
    return (right - wrong) / (right + wrong)


BUILDERS: dict[str, Callable[[Tensor], Model]] = {
    "glvq": glvq,
    "gmlvq": gmlvq,
    "local-gmlvq": local_gmlvq,
    "gtlvq": gtlvq,
    "cbc": cbc_cnn,
    "reclvq": reclvq,
}
