"""extract_examples.py FOLDER PAGE...: writes each C++ block of the Markdown pages to a file in the folder."""

import re
import sys
from pathlib import Path

folder, *pages = map(Path, sys.argv[1:])
folder.mkdir(parents=True)
for page in pages:
    for number, code in enumerate(re.findall(r"^```cpp\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE), 1):
        (folder / f"{page.stem}-{number}.cpp").write_text(code)
