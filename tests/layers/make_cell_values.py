#!/usr/bin/env python3
"""Writes cell_values.inc: PyTorch's LSTM and GRU outputs for weights and inputs that follow a formula."""

from pathlib import Path

import torch


def pattern(shape, phase):
    """Entry i, in row-major order, is sin(phase + 1.7 i) / 2. The C++ test uses the same."""
    count = torch.Size(shape).numel()
    return (torch.sin(phase + 1.7 * torch.arange(count, dtype=torch.float64)) / 2).reshape(shape)


def outputs(cell):
    """Two bidirectional layers of 3 units on 4 steps of 2 channels."""
    net = cell(2, 3, num_layers=2, bidirectional=True).double()
    with torch.no_grad():
        for phase, parameter in enumerate(net.parameters()):
            parameter.copy_(pattern(parameter.shape, phase))
        return net(pattern((4, 2), 100))[0]


def main():
    text = f"// Written by make_cell_values.py with PyTorch {torch.__version__}: a row per step.\n"
    for name, cell in (("lstm", torch.nn.LSTM), ("gru", torch.nn.GRU)):
        rows = "".join("    {" + ", ".join(f"{v:.12f}" for v in row) + "},\n" for row in outputs(cell).tolist())
        text += f"const lvq::Matrix<double> {name}_values{{\n{rows}}};\n"
    Path(__file__).with_name("cell_values.inc").write_text(text)


if __name__ == "__main__":
    main()
