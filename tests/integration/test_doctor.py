import shlex
import socket

import pytest

from harness import jvm, paths, processes
from harness.cli import edenscope
from harness.collector import Collector


def doctor(*options, jdk=None, env=None):
    env = {"JAVA_HOME": jvm.java_home(jdk), "EDENSCOPE_TOKEN": None, **(env or {})}
    return edenscope("doctor", *options, env=env, check=False)


def test_prints_a_flag_that_works(tmp_path):
    token = tmp_path / "the token, v2"
    token.write_text("s3cret\n")
    store = tmp_path / "store"
    with Collector(store, "--token-file", token) as collector:
        result = doctor("--collector", f"localhost:{collector.port}", "--token-file", token)
        assert result.returncode == 0, result.stderr
        assert result.stdout.count("  yes  ") == 3
        assert not list(store.glob("*.edenscope"))

        (line,) = [line for line in result.stdout.splitlines() if line.startswith("  --conf")]
        flag = shlex.split(line)[1].removeprefix("spark.executor.extraJavaOptions=")
        processes.run([jvm.java_home() / "bin/java", flag, "-version"], cwd=tmp_path)
        processes.wait_until(lambda: list(store.glob("*.edenscope")), "the JVM's recording")


def test_tries_the_given_jvm_options_and_leaves_nothing_behind(tmp_path):
    assert "Parallel GC" in doctor("--", "-XX:+UseParallelGC", env={"TMPDIR": tmp_path}).stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.matrix
def test_says_what_an_old_jvm_cannot_measure():
    assert "no   allocation sites and GC caused: " in doctor(jdk=8).stdout


def assert_fails(result, reason):
    assert result.returncode == 1
    assert reason in result.stderr
    assert "--conf" not in result.stdout


def test_tells_a_bad_library_from_a_bad_jvm(tmp_path):
    library = tmp_path / "libedenscope.so"
    library.write_bytes(paths.AGENT.read_bytes()[:40])
    assert_fails(doctor("--agent", library), "executors with this flag would not start")
    assert_fails(doctor("--", "-XX:+NoSuchOption"), "does not start even without the agent")
    assert_fails(doctor("--java", tmp_path / "java"), "cannot start")


def test_says_what_is_wrong_with_the_collector(tmp_path):
    with Collector(tmp_path, env={"EDENSCOPE_TOKEN": "s3cret"}) as collector:
        wrong = doctor("--collector", f":{collector.port}", env={"EDENSCOPE_TOKEN": "guess"})
        assert_fails(wrong, "the token is wrong")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert_fails(doctor("--collector", f":{closed.getsockname()[1]}"), "Connection refused")
