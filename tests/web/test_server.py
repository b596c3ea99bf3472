"""A real server on loopback: under load, killed, and stopped with Ctrl-C."""

import json
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import uvicorn

import limnos
from limnos import demo
from limnos.web import create_app
from tests.web.driving import PATIENCE, Visit, csv, labelled, opened, running, weir

CLIENTS, ROUNDS, SECONDS = 20, 3, 20


def connect(address):
    plain = {"trust_env": False, "verify": False}  # No TLS is used, and certificates load slowly.
    return httpx2.Client(base_url=address, follow_redirects=True, timeout=PATIENCE, **plain)


@pytest.fixture
def address(trained):
    """A server in this process, so that a test can keep its training going."""
    server = uvicorn.Server(uvicorn.Config(create_app(trained[0]), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


def test_twenty_clients_get_right_answers_while_a_training_runs(address, trained, monkeypatch):
    folder, bloom_id, source_id = trained
    models = {
        each: limnos.load(next(folder.glob(f"projects/{each}/*.limnos"))) for each in trained[1:]
    }
    asked = []
    for n in range(CLIENTS):
        if n % 4:
            sent = labelled().drop("source")[5 * n : 5 * n + 5]
            right = limnos.source.identify(models[source_id], sent).table["confidence"]
            asked.append((f"/api/projects/{source_id}/identify", sent, right))
        else:
            sent = weir()[1].with_columns(cyanobacteria=1000 * n + 10)
            right = limnos.bloom.forecast(models[bloom_id], [weir()[0], sent]).table["median"]
            asked.append((f"/api/projects/{bloom_id}/forecast", sent, right))
    assert len({tuple(right) for *_, right in asked}) == CLIENTS

    train, answered, together = limnos.bloom.train, threading.Event(), threading.Barrier(CLIENTS)

    def train_until_answered(*inputs, **options):
        while not answered.is_set():
            model = train(*inputs, **options)
        return model

    def ask(url, sent, right):
        with connect(address) as client:
            together.wait()
            deadline = time.monotonic() + SECONDS
            for _ in range(ROUNDS):
                answer = client.post(url, json={"readings": json.loads(sent.write_json())})
                assert [row[right.name] for row in answer.json()["rows"]] == right.to_list()
                if time.monotonic() > deadline:
                    break

    monkeypatch.setattr(limnos.bloom, "train", train_until_answered)
    with connect(address) as client, ThreadPoolExecutor(CLIENTS) as clients:
        visit = Visit(client, project_id=bloom_id)
        visit.start("/train", scheme="who-2003")
        list(clients.map(ask, *zip(*asked, strict=True)))
        assert visit.get("/progress").json()
        answered.set()
        assert "p_20000" in visit.finish().table().columns


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_training_cut_short_leaves_the_earlier_model_and_says_so(trained, how, status):
    folder, _, project_id = trained
    with running(folder) as (server, address), connect(address) as client:
        visit = Visit(client, project_id=project_id)
        model = (
            visit.add({"more.csv": csv(demo.labelled(rows=3000))}).get("/download/model").content
        )
        visit.start("/train", label="source")
        server.send_signal(how)
        assert server.wait(PATIENCE) == status
        assert server.stderr.read() == ("Stopped.\n" if how == signal.SIGINT else "")
    with opened(folder) as client:
        visit = Visit(client, project_id=project_id)
        assert "The training was interrupted" in visit.text("result")
        assert visit.get("/download/model").content == model


def test_a_port_that_is_taken_is_named(limnos_command, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = limnos_command("serve", "--workspace", tmp_path, "--port", taken.getsockname()[1])
    assert run.status == 1
    assert "choose another with --port" in run.err


def test_a_kill_during_an_upload_leaves_the_project_as_it_was(trained):
    folder, project_id, _ = trained
    before = {path: path.read_bytes() for path in folder.glob("projects/*/*")}
    with running(folder) as (server, address), connect(address) as client:
        week = [("files", ("week.csv", csv(weir()[1]) * 500))]
        request = client.build_request(
            "POST", f"/projects/{project_id}/files", data={"pile": "training"}, files=week
        )
        whole = request.read()

        def half():
            yield whole[: len(whole) // 2]
            assert client.get("/api/projects").is_success  # By now the first half has arrived.
            server.kill()
            server.wait()
            yield whole[len(whole) // 2 :]

        with pytest.raises(httpx2.TransportError):
            client.post(request.url, headers=request.headers, content=half())
    assert {path: path.read_bytes() for path in before} == before
    with opened(folder) as client:
        visit = Visit(client, project_id=project_id).add({"week.csv": csv(weir()[1])})
        assert [file.name for file in visit.project.files] == ["samples.csv", "week.csv"]
        assert visit.table()["issued"].max() == weir()[1]["date"].max()


def test_a_taken_port_leaves_the_workspace_free_for_another_try(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusals = []  # Kept, as a caller's except clause keeps one.
        for _ in range(2):
            with pytest.raises(limnos.LimnosError) as refused:
                limnos.web.serve(tmp_path, port=taken.getsockname()[1])
            refusals.append(refused.value)
    assert [each.message.code for each in refusals] == ["web.serve.cannot_listen"] * 2
