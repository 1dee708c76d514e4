"""Whatever is wrong, the JVM runs on, and both stderr and the report say what it was."""

import shutil
import signal
import socket

import pytest

from harness import paths, peers, processes, records
from harness.cli import agent_flag, edenscope_json, largest_site
from harness.collector import Collector
from harness.jvm import java_command, run_java
from harness.known import collector_options, grid

SHORT = ("known", "known.Sites", 300, "1024:1:1")
LONG = ("known", "known.Sites", 100_000_000, "1024:1:1")


def notes(result):
    return [line for line in result.stderr.splitlines() if line.startswith("edenscope: ")]


def recorded(folder):
    (path,) = folder.rglob("*.edenscope")
    return records.read(path)


def exit_codes(folder):
    return [record.exit.code for record in recorded(folder) if record.HasField("exit")]


def wait_for_records(folder):
    def written():
        return any(path.stat().st_size > 4000 for path in folder.glob("*.edenscope")) and (
            edenscope_json("report", folder)["totals"]["pause_ms"] > 0
        )

    processes.wait_until(written, "records")


def assert_told_once(result, folder, words):
    report = edenscope_json("report", folder)
    assert [words in line for line in notes(result)] == [True], result.stderr
    assert any(words in note for note in report["notes"])
    assert report["totals"]["allocated_bytes"] >= 300 << 20
    return report


def test_a_plain_jvm_is_one_executor_without_stages(tmp_path):
    result = run_java(*SHORT, agent="", cwd=tmp_path, options=["-Xcheck:jni", "-Xmx64m"])
    report = edenscope_json("report", tmp_path)
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) == 1
    assert (len(report["executors"]), report["stages"], report["complete"]) == (1, [], True)
    assert report["families"][0]["name"] == "main"
    largest = max(report["sites"], key=lambda site: site["allocated_bytes"])
    assert largest["method"] == "known.Sites.site0"


@pytest.mark.parametrize(("jdk", "collector"), grid(["G1"], since=11))
def test_loaded_late_it_counts_a_running_thread_from_then_on(tmp_path, jdk, collector):
    options = ["-Xcheck:jni", "-Xmx64m", *collector_options(collector)]
    job = ("known", "known.Late", paths.AGENT, f"dir={tmp_path}")
    assert run_java(*job, jdk=jdk, options=options).stdout == ""
    report = edenscope_json("report", tmp_path)
    family = report["families"][0]
    assert family["name"] == "early"
    assert family["allocated_bytes"] == pytest.approx(1000 << 20, rel=0.03)
    assert largest_site(report)["method"] == "known.Late.allocate"
    assert report["complete"]
    assert report["totals"]["pause_ms"] > 0
    assert exit_codes(tmp_path) == [0]


def test_loaded_late_as_well_as_at_start_it_records_once(tmp_path):
    job = ("known", "known.Late", paths.AGENT, f"dir={tmp_path}")
    result = run_java(*job, agent=f"dir={tmp_path}")
    assert ["loaded twice" in line for line in notes(result)] == [True]
    assert exit_codes(tmp_path) == [0]


def test_on_yarn_the_file_goes_beside_the_logs(tmp_path):
    options = [f"-Dspark.yarn.app.container.log.dir={tmp_path}/logs"]
    run_java(*SHORT, agent="", cwd=tmp_path, options=options)
    assert [path.parent.name for path in tmp_path.rglob("*.edenscope")] == ["logs"]


def test_a_bad_option(tmp_path):
    result = run_java(*SHORT, agent=f"budgte=1,dir={tmp_path}")
    assert_told_once(result, tmp_path, "did you mean budget?")


@pytest.mark.parametrize("copied", [False, True])
def test_loaded_twice_it_records_once(tmp_path, copied):
    library = shutil.copy(paths.AGENT, tmp_path / "copy.so") if copied else paths.AGENT
    second = agent_flag(f"dir={tmp_path}", library)
    result = run_java(*SHORT, agent=f"dir={tmp_path}", options=[second])
    assert len(list(tmp_path.glob("*.edenscope"))) == 1
    assert ["loaded twice" in line for line in notes(result)] == [True]
    assert edenscope_json("report", tmp_path)["sites"]


def test_the_sampling_slot_is_taken(tmp_path):
    flags = [peers.idle_agent(tmp_path), agent_flag(f"dir={tmp_path}")]
    report = assert_told_once(run_java(*SHORT, options=flags), tmp_path, "sampling slot")
    assert (report["sites"], report["totals"]["survival"]) == ([], None)

    # The rival stops the JVM if it cannot have the slot.
    run_java(*SHORT, agent=f"dir={tmp_path}/off,sampling=off", options=flags[:1])


def test_the_jvms_counters_are_off(tmp_path):
    result = run_java(*SHORT, agent=f"dir={tmp_path}", options=["-XX:-UsePerfData", "-Xmx64m"])
    assert assert_told_once(result, tmp_path, "UsePerfData")["totals"]["pause_ms"] > 0


@pytest.mark.parametrize("listening", [False, True], ids=["missing", "hung"])
def test_without_a_collector_the_records_are_kept_in_a_file(tmp_path, listening):
    with socket.socket() as mock:
        mock.bind(("127.0.0.1", 0))
        if listening:
            mock.listen()
        agent = f"collector=127.0.0.1:{mock.getsockname()[1]},dir={tmp_path}"
        result = run_java(*SHORT, agent=agent)
    report = edenscope_json("report", tmp_path)
    assert ["is not taking records" in line for line in notes(result)] == [True]
    assert (report["complete"], report["notes"]) == (True, [])
    assert report["totals"]["allocated_bytes"] >= 300 << 20
    assert exit_codes(tmp_path) == [0]


def test_a_collector_that_lost_its_store_learns_the_threads_names_again(tmp_path):
    port = processes.free_port()
    agent = f"collector=127.0.0.1:{port},dir={tmp_path}/unsent"
    with processes.Process(java_command(*LONG, agent=agent, options=["-Xmx64m"])) as java:
        with Collector(tmp_path / "first", port=port):
            wait_for_records(tmp_path / "first")
        with Collector(tmp_path / "second", port=port):

            def begun():
                files = (tmp_path / "second").glob("edenscope-*.*.edenscope")
                return next((path for path in files if b"site0" in path.read_bytes()), None)

            segment = processes.wait_until(begun, "a segment with the names")
            size = segment.stat().st_size
            processes.wait_until(lambda: segment.stat().st_size > size + 4000, "more records")
            java.send_signal(signal.SIGTERM)
            java.wait(check=False)
    report = edenscope_json("report", segment)
    assert report["families"][0]["name"] == "main"
    assert largest_site(report["families"][0])["method"] == "known.Sites.site0"


def test_a_folder_removed_in_mid_run_is_written_again(tmp_path):
    folder = tmp_path / "recording"
    with processes.Process(java_command(*LONG, agent=f"dir={folder}", options=["-Xmx64m"])) as java:
        wait_for_records(folder)
        (path,) = folder.glob("*.edenscope")
        start = path.read_bytes()
        shutil.rmtree(folder.rename(tmp_path / "doomed"))
        java.send_signal(signal.SIGTERM)
        result = java.wait(check=False)
    assert path.read_bytes().startswith(start)
    report = edenscope_json("report", folder)
    assert report["complete"]
    assert ["was removed" in line for line in notes(result)] == [True]
    assert any("was removed" in note for note in report["notes"])


@pytest.mark.parametrize(
    ("job", "code"),
    [(["return"], 0), (["exit", 7], 7), (["exit", -1], 255), (["halt", 52], 52), (["throw"], 1)],
)
def test_the_exit_code_reaches_a_file_and_a_collector(tmp_path, job, code):
    ending = ("known", "known.Ending", *job)
    assert run_java(*ending, agent=f"dir={tmp_path}/file", check=False).returncode == code
    assert exit_codes(tmp_path / "file") == [code]
    with Collector(tmp_path / "store") as collector:
        agent = f"collector=127.0.0.1:{collector.port},dir={tmp_path}/unsent"
        run_java(*ending, agent=agent, check=False)
        processes.wait_until(lambda: exit_codes(tmp_path / "store") == [code], "the exit", 20)


def test_a_gateway_for_python_records_no_success(tmp_path):
    run_java("known", "known.Ending", "return", "pyspark-shell", agent=f"dir={tmp_path}/0")
    assert exit_codes(tmp_path / "0") == []
    job = ("known.Ending", "halt", 52, "pyspark-shell")
    run_java("known", *job, agent=f"dir={tmp_path}/52", check=False)
    assert exit_codes(tmp_path / "52") == [52]


def test_a_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    result = run_java(*SHORT, agent=f"dir={tmp_path}/file/below")
    assert ["cannot write" in line for line in notes(result)] == [True]


def test_an_exhausted_heap_is_recorded_with_its_holder(tmp_path):
    result = run_java("known", "known.Exhaust", agent=f"dir={tmp_path}", options=["-Xmx64m"])
    assert result.stdout.endswith("survived\n")
    finding = edenscope_json("report", tmp_path)["findings"][0]
    assert (finding["kind"], finding["site"]["method"]) == ("oom-heap", "known.Exhaust.hoard")


@pytest.mark.parametrize(("number", "end"), [(signal.SIGTERM, True), (signal.SIGKILL, False)])
def test_a_signal_ends_the_jvm_as_it_would_have(tmp_path, number, end):
    with processes.Process(
        java_command(*LONG, agent=f"dir={tmp_path}", options=["-Xmx64m"])
    ) as java:
        wait_for_records(tmp_path)
        java.send_signal(number)
        assert java.wait(check=False).returncode in (128 + number, -number)
    report = edenscope_json("report", tmp_path)
    assert report["totals"]["pause_ms"] > 0
    assert (report["executors"][0]["end"] == "clean") == end
    assert exit_codes(tmp_path) == ([128 + number] if end else [])


def test_an_unknown_spark(tmp_path):
    result = run_java(
        "impostor", "impostor.Main", agent=f"dir={tmp_path}", options=["-Xverify:all"]
    )
    assert result.stdout == "ran\nset\n"
    assert len(notes(result)) == 2
    told = " ".join(edenscope_json("report", tmp_path)["notes"])
    assert "cannot tell tasks apart" in told
    assert "SparkEnv$.set is not as expected" in told
