import polars as pl

from limnos import demo


def test_the_command_writes_its_tables_and_never_reads_them_back(limnos_command, tmp_path):
    folder, sources = tmp_path / "station", tmp_path / "sources.csv"
    demo.write_simulated(demo.river(days=40), folder / "intake.csv")
    demo.write_simulated(demo.dischargers(), sources)
    asked = ["watch", folder, "--sources", sources, "--false-alarms", 0.02, "--now", demo.NOW]
    written = [
        word
        for name in ("out", "readings", "status")
        for word in (f"--{name}", folder / f"{name}.csv")
    ]
    first = limnos_command(*asked, *written)
    assert (first.status, first.out) == (0, "")
    events = pl.read_csv(folder / "out.csv")
    assert events.select("kind", "source").rows() == [
        ("change", "Simulated quarry"),
        ("probe", None),
        ("change", "Simulated plating shop"),
        ("change", "Simulated sewage works"),
    ]
    assert events["severity"].to_list() == ["alarm", "notice", "notice", "alarm"]
    assert pl.read_csv(folder / "readings.csv", infer_schema=False).height == 40 * 96 + 1
    assert pl.read_csv(folder / "status.csv")["now"].to_list() == ["change"]
    assert "Simulated data" in first.err
    assert pl.read_csv(limnos_command(*asked).out.encode()).equals(events)


def test_no_output_replaces_the_sources(limnos_command, tmp_path):
    (sources := tmp_path / "sources.csv").write_text("source,ph\nacid,3\n")
    run = limnos_command("watch", tmp_path / "a.csv", "--sources", sources, "--readings", sources)
    assert (run.status, sources.read_text()) == (1, "source,ph\nacid,3\n")
    assert "--readings" in run.err
