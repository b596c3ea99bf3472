import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from limnos.messages import PYTHON
from limnos.operate import archive, feeds
from limnos.operate.store import Workspace


class Desk:
    """A project with a folder feed, and a clock that moves an hour at each round."""

    def __init__(self, folder, job):
        self.folder, self.now = folder / "feed", datetime(2026, 6, 20, 9, tzinfo=UTC)
        self.folder.mkdir()
        self.workspace = Workspace(folder / "workspace")
        self.project = self.workspace.create("River", job)
        self.feed = self.add(str(self.folder))

    def add(self, address, **options):
        return feeds.add(self.workspace, self.project, address, options)

    def write(self, name, text, mode="w"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        with (self.folder / name).open(f"{mode}b") as file:
            file.write(text.encode() if isinstance(text, str) else text)

    def take(self, hours=1):
        """What is wrong, as "file: fault"."""
        self.now += timedelta(hours=hours)
        self.conditions = feeds.take(self.workspace, self.project, self.now)
        return [each.subject.partition("/")[2] for each in self.conditions]

    def append(self, name, text, hours=1):
        self.write(name, text, "a")
        return self.take(hours)

    def settle(self, feed=None, **options):
        feeds.settle(self.workspace, self.project, (feed or self.feed).id, options)

    @property
    def said(self):
        return " ".join(PYTHON(m) for c in self.conditions for m in (c.headline, *c.details))

    @property
    def table(self):
        return archive.load(self.workspace, self.project.id).table.sort("time", "value")

    def values(self, site="Alder", indicator="ph"):
        return self.table.filter(site=site, indicator=indicator)["value"].to_list()

    @property
    def deliveries(self):
        sql = "SELECT count(*), total(length(content)) FROM deliveries"
        return self.workspace.execute(sql)[0]


@pytest.fixture
def desk(tmp_path, request):
    made = Desk(tmp_path, getattr(request, "param", "watch"))
    yield made
    made.workspace.close()


@pytest.fixture
def serve():
    """Starts a server on loopback that answers a request with (status, headers, body)."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = answer(self)
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
