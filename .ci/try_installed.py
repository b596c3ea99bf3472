"""Run the demo, a round and the server as installed beside this Python, away from the checkout."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

LIMNOS = Path(sys.executable).with_name("limnos")
PAGES = {"/": "Limnos", "/api": "identify", "/static/page.js": "addEventListener"}

with tempfile.TemporaryDirectory() as folder:
    subprocess.run([LIMNOS, "demo"], cwd=folder, check=True)
    for report in ("bulletin.html", "sources.html", "watch.html"):
        assert "<svg" in Path(folder, "limnos-demo", report).read_text("utf-8"), report

    def limnos(*words):
        line = [LIMNOS, *words, "--workspace", "workspace"]
        return subprocess.run(line, cwd=folder, stdout=subprocess.PIPE, text=True)

    feed, now = "limnos-demo/river/intake.csv", "2025-08-04T12:05"
    limnos("project", "add", "River", "--job", "watch", "--feed", feed).check_returncode()
    done = limnos("run", "--now", now)
    assert done.returncode == 0 and "opened: alarm" in done.stdout, done
    assert limnos("status", "--now", now).returncode == 3

    serve = [LIMNOS, "serve", "--workspace", "workspace", "--port", "0", "--no-browser"]
    with subprocess.Popen(serve, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            for path, word in PAGES.items():
                page = build_opener(ProxyHandler({})).open(address + path, timeout=60)
                assert word in page.read().decode(), path
        finally:
            server.terminate()
    print("The demo, a round and the server run.")
