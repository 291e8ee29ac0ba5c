"""CBC on colour images, and the experiments on them, with generated images in each layout."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest


def write_images(arrays, path_of):
    """Moves the images of `make_images` into PPM files, and returns their labels."""
    images, labels = np.load(arrays[0]), np.load(arrays[2])
    Path(arrays[0]).unlink()
    for i, image in enumerate(images):
        path = Path(path_of(i, labels[i]))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"P6 %d %d 255\n" % image.shape[:2] + image.tobytes())
    return labels


def pictures_in(path):
    return len(ElementTree.parse(path).findall("{http://www.w3.org/2000/svg}image"))


def test_cnn_learns_colour_images_with_mirroring(lvq, make_images):
    lvq("train", *make_images("train", 16, 16, 3), "--model", "cbc", "--cnn", "--mirror", "--epochs", 5, "--out", "m")
    assert lvq.json("evaluate", "m", *make_images("test", 10, 16, 3))["accuracy"] == 1


@pytest.mark.parametrize("name", ["cifar10-cbc", "cifar10-cbc-best", "gtsrb-cbc"])
def test_colour_recipes_learn_arrays(reproduce, make_images, name):
    folder = name.split("-")[0]
    make_images(f"{folder}/train", 16, 24, 3)
    make_images(f"{folder}/test", 10, 24, 3)
    assert reproduce.json(name, "--data", ".", "--epochs", 3, "--pictures", "drawn")["accuracy"] == 1
    assert pictures_in(f"drawn/{name}-components.svg") == 2


def test_cifar10_is_read_from_folders(reproduce, make_images):
    assert "neither" in reproduce.error("cifar10-gtlvq", "--data", ".")
    write_images(make_images("cifar10/train", 40, 8, 3), lambda i, c: f"cifar10/train/{'ab'[c]}/{i}.ppm")
    write_images(make_images("cifar10/test", 10, 8, 3), lambda i, c: f"cifar10/test/{'ab'[c]}/{i}.ppm")
    result = reproduce.json("cifar10-gtlvq", "--data", ".", "--epochs", 2)
    assert result["accuracy"] == result["more_prototypes"] == 1


def test_gtsrb_is_read_as_it_is_published(reproduce, make_images):
    train, test = "gtsrb/GTSRB/Final_Training/Images", "gtsrb/GTSRB/Final_Test"
    write_images(make_images("gtsrb/train", 20, 24, 3), lambda i, c: f"{train}/{c:05}/{i // 4:05}_{i:05}.ppm")
    labels = write_images(make_images("gtsrb/test", 6, 40, 3), lambda i, _: f"{test}/Images/{i:05}.ppm")
    rows = [f"{i:05}.ppm;40;40;5;5;35;35;{label}\n" for i, label in enumerate(labels)]
    header = "Filename;Width;Height;Roi.X1;Roi.Y1;Roi.X2;Roi.Y2;ClassId\n"
    Path(test, "GT-final_test.csv").write_text(header + "".join(rows))
    for more in ([], ["--validate"]):
        assert reproduce.json("gtsrb-cbc", "--data", ".", "--epochs", 3, *more)["accuracy"] == 1


def test_imagenet_recipe_finds_a_feature_wherever_it_is(reproduce):
    rng = np.random.default_rng(1)
    Path("imagenet").mkdir()
    for part, count in (("train", 240), ("test", 40)):
        labels = np.arange(count) % 8
        maps = rng.uniform(0, 0.2, (count, 3, 3, 16)).astype(np.float16)
        maps[np.arange(count), rng.integers(0, 3, count), :, labels] = 5
        np.save(f"imagenet/{part}_features.npy", maps)
        np.save(f"imagenet/{part}_pictures.npy", rng.integers(0, 255, (count, 12, 12, 3), dtype=np.uint8))
        Path(f"imagenet/{part}_labels.txt").write_text("".join(f"n{label}\n" for label in labels))
    result = reproduce.json("imagenet-cbc", "--data", ".", "--pictures", "drawn")
    assert 0.95 <= result["accuracy"] <= result["top_five_accuracy"]
    assert pictures_in("drawn/imagenet-cbc-components.svg") == 40
