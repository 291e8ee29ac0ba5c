"""Times each reader beside a peer, on files of one table."""

import gzip
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.csv
import scipy.io.arff
from markdown_table import print_table
from PIL import Image
from python_calamine import CalamineWorkbook
from stopwatch import PATIENCE, from_cpp, in_milliseconds, least_seconds

SHAPES = [(20_000, 20), (200_000, 20), (100, 1_000), (100, 10_000)]
SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def write_workbook(path: Path, names: list[str], rows: list[list[str]]) -> None:
    def relation(kind: str, target: str) -> str:
        return (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Id="rId1" Type="{LINKS}/{kind}" Target="{target}"/></Relationships>'
        )

    def text(cell: str) -> str:
        return f'<c t="inlineStr"><is><t>{cell}</t></is></c>'

    cells = ["".join(map(text, names))]
    cells += ["".join(f"<c><v>{cell}</v></c>" for cell in row[:-1]) + text(row[-1]) for row in rows]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("_rels/.rels", relation("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml"))
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{SHEETS}" xmlns:r="{LINKS}"><sheets><sheet name="a" sheetId="1" r:id="rId1"/></sheets>'
            "</workbook>",
        )
        body = "".join(f"<row>{row}</row>" for row in cells)
        book.writestr(
            "xl/worksheets/sheet1.xml", f'<worksheet xmlns="{SHEETS}"><sheetData>{body}</sheetData></worksheet>'
        )


def files(folder: Path, x: Any) -> Iterator[tuple[str, Path, Callable[[], object]]]:
    """Each format with its peer's name, a file of it, and the peer's reading."""

    def write(name: str, content: str | bytes) -> Path:
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    def by_pyarrow(path: Path) -> Callable[[], object]:
        return partial(pyarrow.csv.read_csv, path, pyarrow.csv.ReadOptions(block_size=1 << 22))

    names = [*(f"x{j}" for j in range(x.shape[1])), "label"]
    rows = [[*map(str, row), "ab"[i % 2]] for i, row in enumerate(x.tolist())]
    body = "".join(",".join(row) + "\n" for row in rows)
    csv = write("t.csv", ",".join(names) + "\n" + body)
    yield "CSV; pyarrow", csv, by_pyarrow(csv)
    packed = write("t.csv.gz", gzip.compress(csv.read_bytes(), 6))
    yield "gzip; pyarrow", packed, by_pyarrow(packed)
    attributes = "".join(f"@attribute {name} numeric\n" for name in names[:-1])
    arff = write("t.arff", f"@relation t\n{attributes}@attribute label {{a,b}}\n@data\n{body}")
    yield "ARFF; SciPy", arff, partial(scipy.io.arff.loadarff, arff)
    book = folder / "t.xlsx"
    write_workbook(book, names, rows)
    yield "Excel; calamine", book, lambda: CalamineWorkbook.from_path(book).get_sheet_by_index(0)
    series = "".join(f"{','.join(row[:-1])}:{row[-1]}\n" for row in rows)
    yield ".ts; pyarrow on the CSV", write("t.ts", f"@classLabel true a b\n@data\n{series}"), by_pyarrow(csv)
    np.save(folder / "t.npy", x.astype("f4"))
    yield ".npy; NumPy", folder / "t.npy", partial(np.load, folder / "t.npy")
    pixels = x.astype("i8").astype("u1")
    idx = write("t.idx", bytes([0, 0, 8, 2]) + np.array(x.shape, ">u4").tobytes() + pixels.tobytes())
    yield "IDX; NumPy", idx, partial(np.fromfile, idx, "u1", offset=12)
    bases = np.frombuffer(b"ACGT", "u1")[pixels % 4]
    fasta = write("t.fasta", "".join(f">s{i} {'ab'[i % 2]}\n{row.tobytes().decode()}\n" for i, row in enumerate(bases)))
    yield "FASTA; NumPy's one-hot code", fasta, lambda: np.eye(4, dtype="f4")[np.fromfile(fasta, "u1") % 4]
    images = [folder / "images" / "ab"[i % 2] / f"{i}.png" for i in range(x.size // 4096)]
    for path, image in zip(images, pixels.ravel()[: 4096 * len(images)].reshape(-1, 64, 64), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path)
    yield "PNG of 64 x 64; Pillow", folder / "images", lambda: [np.asarray(Image.open(path)) for path in images]


def print_readers(programs: Path) -> None:
    cells: dict[str, list[str]] = {}
    for shape in SHAPES:
        x = np.random.default_rng(0).normal(0, 30, shape).round(3)
        with tempfile.TemporaryDirectory() as folder:
            labels = Path(folder) / "labels.npy"
            np.save(labels, np.arange(len(x)) % 2)
            for name, path, peer in files(Path(folder), x):
                paths = [path, labels] if path.suffix in (".npy", ".idx") else [path]
                times = from_cpp(programs, *paths)["read"], least_seconds(peer, PATIENCE)
                cells.setdefault(name, []).append(" / ".join(map(in_milliseconds, times)))
    header = ["Milliseconds: C++ / peer", *(f"{rows:,} x {columns:,}" for rows, columns in SHAPES)]
    print_table(header, [[name, *row] for name, row in cells.items()])
