"""The workspace on disk: its failures, its uploads, its backup, and several processes at once."""

import random
import stat
import subprocess
import sys
import threading
import zipfile
from contextlib import closing, suppress
from datetime import UTC, datetime

import pytest

import limnos
from limnos import LimnosError, demo, operate, progress
from limnos.operate import Workspace, archive, feeds, projects
from limnos.operate.store import Conflict, Unavailable, _database, encoded

NOW = datetime(2026, 6, 10, 9, tzinfo=UTC)


@pytest.fixture
def workspace(tmp_path):
    with closing(Workspace(tmp_path / "workspace")) as workspace:
        yield workspace


def refusal(call, *arguments, **options):
    with pytest.raises(LimnosError) as raised:
        call(*arguments, **options)
    assert str(raised.value)
    return raised.value.message.code


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def upload(workspace, project, content, name="log.csv"):
    with workspace.editing(project.id) as edited:
        projects.add_file(workspace, edited, "samples", name, content)
    workspace.sweep(project.id)


def test_opening_writes_nothing_and_waits_for_no_writer(workspace):
    def written():
        return {path: path.stat().st_mtime_ns for path in workspace.folder.rglob("*")}

    workspace.create("Lake", "bloom")
    before = written()
    with workspace.transaction(), closing(Workspace(workspace.folder, create=False)) as other:
        assert other.named("Lake").job == "bloom"
    assert written() == before
    assert mode(workspace.folder / "workspace.sqlite") == 0o600
    settings = ("user_version", "journal_mode", "synchronous")
    assert [workspace.execute(f"PRAGMA {name}")[0][0] for name in settings] == [4, "delete", 3]


@pytest.fixture
def no_waiting_for_the_disk():
    """Here the workspace is as users have it."""


def test_a_mistyped_folder_is_not_made(tmp_path):
    assert refusal(Workspace, tmp_path / "typo", create=False) == "store.none"
    assert not (tmp_path / "typo").exists()


def test_several_may_make_one_workspace_at_once(tmp_path):
    def create(name):
        with closing(Workspace(tmp_path)) as own:
            own.create(name, "watch")

    threads = [threading.Thread(target=create, args=[name]) for name in "abcd"]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    with closing(Workspace(tmp_path)) as workspace:
        assert sorted(each.name for each in workspace.projects) == [*"abcd"]


def test_a_name_that_two_projects_share_lists_their_ids(workspace):
    one, other = (workspace.create("Lake", "bloom") for _ in range(2))
    with pytest.raises(Conflict, match=f"{one.id} or {other.id}"):
        workspace.named("Lake")
    assert workspace.named(other.id) == other
    assert refusal(workspace.named, "Pond") == "store.no_project"


@pytest.mark.parametrize(
    ("harm", "code"),
    [
        (lambda path: path.write_bytes(b"not a database" * 99), "store.damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "store.damaged"),
        (lambda path: path.write_bytes(b""), "store.lost"),
        (lambda path: path.unlink(), "store.lost"),
    ],
)
def test_a_harmed_database_is_never_taken_for_an_empty_one(workspace, harm, code):
    workspace.close()
    harm(workspace.folder / "workspace.sqlite")
    assert refusal(Workspace, workspace.folder) == code


def test_a_newer_locked_or_unreadable_database_is_told_of(workspace, monkeypatch):
    monkeypatch.setattr(_database, "SECONDS_TO_WAIT", 0)
    with closing(Workspace(workspace.folder)) as other, workspace.transaction():
        assert refusal(other.create, "Lake", "bloom") == "store.locked"
    workspace.execute("INSERT INTO projects VALUES ('a', '{')")
    assert refusal(workspace.project, "a") == "store.damaged"
    workspace.execute("PRAGMA user_version = 5")
    assert refusal(Workspace, workspace.folder) == "web.workspace.too_new"


def test_an_inner_block_that_fails_is_undone_alone(workspace):
    with workspace.transaction():
        workspace.create("kept", "watch")
        with suppress(KeyError), workspace.transaction():
            workspace.create("undone", "watch")
            raise KeyError
    assert [each.name for each in workspace.projects] == ["kept"]


def test_no_part_of_a_transaction_outlives_a_full_database(workspace):
    def carry_on():
        with workspace.transaction():
            workspace.create("first", "watch")
            with suppress(Unavailable):
                workspace.create("x" * 10**5, "watch")
            workspace.create("last", "watch")

    workspace.execute(f"PRAGMA max_page_count = {workspace.execute('PRAGMA page_count')[0][0]}")
    assert refusal(carry_on) == "store.undone"
    assert workspace.projects == []


FULL_DISK = """
import resource, sys
from limnos.operate.store import Unavailable, Workspace
workspace = Workspace(sys.argv[1])
limit = (workspace.folder / "workspace.sqlite").stat().st_size + 20_000
resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
made = 0
def fill():
    global made
    while workspace.create("x" * 5_000, "watch"):
        made += 1
for write in (fill, lambda: workspace.keep(workspace.projects[0], bytes(2 * limit))):
    try:
        write()
    except Unavailable as error:
        print(error.message.code)
print(made)
"""


def test_a_full_disk_loses_nothing_that_was_kept(workspace):
    command = [sys.executable, "-c", FULL_DISK, workspace.folder]
    *codes, made = subprocess.run(
        command, capture_output=True, text=True, check=True
    ).stdout.split()
    assert codes == ["store.unwritable"] * 2
    assert len(workspace.projects) == int(made) > 0
    assert workspace.execute("PRAGMA integrity_check") == [("ok",)]
    assert not list(workspace.folder.glob("projects/*/*"))


def test_deleting_a_project_spares_what_lies_in_its_inbox(workspace):
    project = workspace.create("River", "watch")
    waiting = feeds.inbox(workspace, project) / "lab.csv"
    waiting.write_text("date,ph\n")
    (workspace.folder / "readings" / project.id).mkdir(parents=True)
    upload(workspace, project, b"date,ph\n")
    workspace.delete(project.id)
    assert list(workspace.folder.rglob(f"*{project.id}*")) == [waiting.parent]
    assert waiting.exists()


def test_a_growing_file_is_kept_about_twice_and_its_record_grows_evenly(workspace):
    project, lines = workspace.create("River", "watch"), [b"%99d\n" % n for n in range(160)]
    sizes = []
    for count in range(100, 160):
        upload(workspace, project, b"".join(lines[: count + 1]))
        sizes.append(len(encoded(workspace.project(project.id).files)))
    assert sum(path.stat().st_size for path in workspace.path(project).iterdir()) == 31_900
    assert sizes[59] - sizes[39] == sizes[39] - sizes[19]


@pytest.mark.parametrize("seed", range(4))
def test_the_files_in_use_are_whole_after_any_uploads_and_deletions(workspace, seed):
    chance, project = random.Random(seed), workspace.create("River", "watch")
    workspace.execute("PRAGMA synchronous = OFF")
    contents = {}
    for _ in range(60):
        with workspace.editing(project.id) as edited:
            if (action := chance.random()) < 0.5 or not edited.files:
                content = b"".join(chance.choices([b"a\n", b"b\n"], [9, 1], k=chance.randint(1, 9)))
                projects.add_file(workspace, edited, "samples", "log.csv", content)
                contents.setdefault(edited.files[-1].id, content)
            elif action < 0.85:
                chance.choice(edited.files).in_use ^= True
            else:
                projects.remove_file(edited, chance.choice(edited.files))
        workspace.sweep(project.id)
        on = {contents[file.id] for file in edited.files if file.in_use}
        longest = {one for one in on if not any(two.startswith(one) for two in on - {one})}
        paths = (workspace.path(project, file.stored) for file in edited.in_use("samples"))
        assert {path.read_bytes() for path in paths} == longest


def test_a_file_that_is_delivered_during_an_update_is_in_its_result(workspace, monkeypatch):
    project = workspace.create("River", "watch")
    table = demo.river(days=2, minutes=60, spills=False)
    upload(workspace, project, table.head(24).write_csv().encode())
    late = [table.write_csv().encode()]

    def deliver(*_):
        if late and _[0] == "progress.writing":
            upload(workspace, project, late.pop())

    monkeypatch.setattr(limnos.report, "save", lambda result, path, voice: path.write_text(""))
    with progress.listen(deliver, voice=str):
        updated = projects.update(projects.Work(workspace), project.id, NOW)
    assert (updated.task, updated.problem) == (None, None)
    scores = workspace.path(project, updated.outcome.table).read_text("utf-8").splitlines()
    assert len(scores) == 1 + table.height


def test_work_in_another_process_is_not_shown_as_interrupted(workspace, monkeypatch):
    monkeypatch.setattr("limnos.operate.projects._tasks.SECONDS_TO_CLAIM", 0)
    tasks = projects.Tasks(projects.Work(workspace), lambda: None)
    project = workspace.create("Lake", "bloom")
    with closing(Workspace(workspace.folder)) as other:
        with other.editing(project.id) as edited:
            edited.task = "train"
        with other.claim(project.id):
            assert tasks.state(project.id)[1] is not None
            assert refusal(tasks.changing(project.id).__enter__) == "web.busy"
            assert refusal(tasks.delete, project.id) == "web.busy"
        assert tasks.state(project.id) == (edited, None)
        with pytest.raises(Conflict), tasks.changing(project.id):
            upload(other, project, b"date,ph\n")
    assert len(workspace.project(project.id).files) == 1


def test_a_backup_taken_amid_changes_restores_whole(workspace, tmp_path):
    project = operate.add_project(workspace, "River", "watch")
    record = demo.river(days=20, minutes=30, spills=False).write_csv().encode()
    feeds.post(workspace, project, record, "river.csv", NOW, {})
    (feeds.inbox(workspace, project) / "lab.csv").write_text("date,ph\n")
    done, begun = threading.Event(), threading.Event()

    def churn():
        with closing(Workspace(workspace.folder)) as other:
            for count in range(1, 10**4):
                upload(other, project, b"1\n" * count)
                begun.set()
                if done.wait(0.005):
                    return

    (thread := threading.Thread(target=churn)).start()
    begun.wait()
    try:
        operate.backup(workspace, tmp_path / "copy.zip")
    finally:
        done.set()
        thread.join()
    assert mode(tmp_path / "copy.zip") == 0o600
    with zipfile.ZipFile(tmp_path / "copy.zip") as packed:
        packed.extractall(tmp_path / "restored")
    with closing(Workspace(tmp_path / "restored", create=False)) as restored:
        files = restored.project(project.id).files
        contents = [restored.content(project, file.stored, file.size) for file in files]
        assert contents == [b"1\n" * (n + 1) for n in range(len(files))] != []
        tables = [archive.load(each, project.id).table for each in (restored, workspace)]
        assert list(restored.folder.glob("readings/*/*.parquet"))
        assert tables[0].equals(tables[1])
        assert (feeds.inbox(restored, project) / "lab.csv").read_text() == "date,ph\n"
        assert mode(restored.folder / "workspace.sqlite") == 0o600
    assert not (workspace.folder / "backup.part").exists()
    assert refusal(operate.backup, workspace, workspace.folder / "a.zip") == "store.backup.inside"
