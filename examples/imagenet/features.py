#!/usr/bin/env python3
"""Turns images into the feature maps of a pretrained ResNet-50, for `lvq-reproduce imagenet-cbc`.

    pip install torch timm
    features.py IMAGES/train DATA_DIR/imagenet/train
    features.py IMAGES/val DATA_DIR/imagenet/test

It writes PREFIX_features.npy (7 x 7 x 2048 in float16: 200 kB an image), PREFIX_labels.txt, and
PREFIX_pictures.npy with what the network saw at half size, in which components are shown.
"""

import argparse
from pathlib import Path

import numpy as np
import timm
import torch
from numpy.lib.format import open_memmap
from torchvision import datasets, transforms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", help="with a subfolder of images per class")
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--per-class", type=int, help="takes only the first so many images of each class")
    args = parser.parse_args()
    if args.per_class is not None and args.per_class < 1:
        parser.error("--per-class must be at least 1")

    crop = transforms.Compose([transforms.Resize(224), transforms.CenterCrop(224), transforms.ToTensor()])
    images = datasets.ImageFolder(args.folder, crop)
    labels = np.array(images.targets)
    rows = np.concatenate([np.flatnonzero(labels == c)[: args.per_class] for c in range(len(images.classes))])
    network = timm.create_model("resnet50.a1_in1k", pretrained=True).eval()
    normalise = transforms.Normalize(network.pretrained_cfg["mean"], network.pretrained_cfg["std"])
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device, memory_format=torch.channels_last)

    args.prefix.parent.mkdir(parents=True, exist_ok=True)
    label_file = Path(f"{args.prefix}_labels.txt")
    label_file.unlink(missing_ok=True)  # it comes last, so that an interrupted run cannot pass for a whole one
    features = open_memmap(f"{args.prefix}_features.npy", "w+", np.float16, (len(rows), 7, 7, 2048))
    pictures = open_memmap(f"{args.prefix}_pictures.npy", "w+", np.uint8, (len(rows), 112, 112, 3))
    done = 0
    with torch.inference_mode():
        for batch, _ in torch.utils.data.DataLoader(torch.utils.data.Subset(images, rows.tolist()), 8):
            maps = network.forward_features(normalise(batch).to(device, memory_format=torch.channels_last))
            small = (255 * torch.nn.functional.avg_pool2d(batch, 2)).round()
            features[done : done + len(batch)] = maps.permute(0, 2, 3, 1).half().cpu().numpy()
            pictures[done : done + len(batch)] = small.permute(0, 2, 3, 1).byte().numpy()
            done += len(batch)
            print(f"\r{done} of {len(rows)} images", end="", flush=True)
    label_file.write_text("".join(f"{images.classes[c]}\n" for c in labels[rows]), encoding="utf-8")
    print()


if __name__ == "__main__":
    main()
