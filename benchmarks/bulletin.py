"""The weekly bulletin, by the command and on the page, beside that of an earlier release.

    uv run benchmarks/bulletin.py FOLDER_OF_EXPORTS EARLIER_LIMNOS

Each release forecasts with a model that it trained on the same files. On the page, the last
file of each subfolder comes by itself, and is timed from its upload until the bulletin has been
fetched. The mean is given, since an export of counts changes more charts than one of weather.
"""

import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from timing import LIMNOS, command, report, seconds, server


def bulletin(program, exports):
    with tempfile.TemporaryDirectory() as folder:
        bloom, model = partial(command, "bloom", program=program), Path(folder, "model.limnos")
        bloom("train", exports, "--out", model)
        page = Path(folder, "bulletin.html")
        return seconds(partial(bloom, "forecast", model, exports, "--report", page), 4)


def on_the_page(program, exports):
    files = sorted(path for path in Path(exports).rglob("*") if path.is_file())
    with tempfile.TemporaryDirectory() as folder, server(Path(folder, "work"), program) as client:
        made = client.post("/projects", data={"job": "bloom"})
        project = "/projects/" + made.headers["location"].split("/")[2]

        def finish(step, **form):
            client.post(f"{project}/{step}", **form)
            while client.get(f"{project}/progress").json():
                time.sleep(0.02)

        def upload(paths):
            named = [("files", (str(p.relative_to(exports)), p.read_bytes())) for p in paths]
            finish("files", files=named, data={"pile": "training"})

        def week(path):
            time.sleep(5)  # for the round that follows each change
            start = time.perf_counter()
            upload([path])
            client.get(f"{project}/report").raise_for_status()
            return time.perf_counter() - start

        late = list({path.parent: path for path in files}.values())
        upload([path for path in files if path not in late])
        finish("train")
        return statistics.mean(map(week, late))


if __name__ == "__main__":
    exports, earlier = sys.argv[1:]
    for name, work in ("command", bulletin), ("page", on_the_page):
        report(f"Bulletin, {name}", "earlier", work(earlier, exports), work(LIMNOS, exports))
