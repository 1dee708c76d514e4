"""The line of the user's script for each action, and that the script notices nothing of it."""

import re
import shutil
import sys

import pytest

from harness import cases, jvm, paths, processes, records
from harness.spark import SPARK_3, SPARK_4, Spark, java_job, python_job

SCRIPT = paths.JOBS / "actions/actions.py"
MODULE = paths.AGENT.with_name("edenscope.zip")


def marked(source):
    """(action, file, line) of the lines that end in a comment."""
    lines = enumerate(source.read_text().splitlines(), 1)
    found = [(re.search(r"\S +(?:#|//) (\w+)$", text), number) for number, text in lines]
    return {(mark[1], source.name, number) for mark, number in found if mark}


def ten_in_script():
    return set(sorted(marked(SCRIPT), key=lambda place: place[2])[:10])


def recorded(folder, kind):
    drivers = (
        record.driver for path in folder.rglob("*.edenscope") for record in records.read(path)
    )
    origins = (one.origin for driver in drivers for one in getattr(driver, kind))
    return {(origin.action, origin.file, origin.line) for origin in origins if origin.line}


def run(spark, command, env=None):
    with spark.start([paths.EDENSCOPE, "run", "-o", "runs", "--", *command], env) as process:
        return process.wait(600, check=False)


def test_each_query_of_a_python_script_has_its_line(tmp_path):
    spark = Spark(tmp_path)
    result = run(spark, spark.command(python_job(SCRIPT, tmp_path / "out"), agent=False))
    assert result.returncode == 3, result.stdout + result.stderr
    assert ten_in_script() <= recorded(tmp_path / "runs", "queries")
    assert "property: None" in result.stdout


def test_each_query_of_a_java_job_has_its_line(tmp_path):
    spark = Spark(tmp_path)
    spark.submit(java_job("actions", "actions.Actions", tmp_path / "out"))
    assert recorded(spark.recording, "queries") == marked(SCRIPT.with_name("Actions.java"))


@pytest.mark.matrix
@pytest.mark.parametrize("version", [SPARK_3, SPARK_4])
def test_other_actions_have_their_lines_and_the_script_sees_no_change(tmp_path, version):
    spark = Spark(tmp_path, version)
    env = {"PYSPARK_PYTHON": cases.python()}
    command = spark.command(python_job(SCRIPT, tmp_path / "out", "more"), agent=False)
    with spark.start(command, env) as process:
        plain = process.wait(600, check=False)
    shutil.rmtree(tmp_path / "out")
    watched = run(spark, command, env)
    assert watched.returncode == plain.returncode == 3
    assert "FutureWarning" in plain.stdout and "in deco" in plain.stdout
    # The log's times differ, and so may Py4J's serial numbers of objects.
    untimed = [re.sub(r'"ts": ".*?"|\bo\d+\.', "", result.stdout) for result in (watched, plain)]
    assert untimed[0].startswith(untimed[1])
    runs = tmp_path / "runs"
    assert recorded(runs, "queries") | recorded(runs, "jobs") >= marked(SCRIPT)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("version", "jdk", "imports"),
    [(SPARK_4, None, "pyspark, edenscope"), ("3.1.3", 11, "edenscope, pyspark")],
)
def test_importing_the_module_does_the_same(tmp_path, version, jdk, imports):
    spark = Spark(tmp_path, version, jdk)
    script = tmp_path / SCRIPT.name
    script.write_text(SCRIPT.read_text().replace("import sys\n", f"import sys, {imports}\n"))
    job = ["--py-files", MODULE, script, tmp_path / "out"]
    assert spark.submit(job, check=False).returncode == 3
    assert recorded(spark.recording, "queries") >= ten_in_script()


@pytest.mark.matrix
@pytest.mark.parametrize("pinned", ["true", "false"])
def test_threads_do_not_mix_their_lines(tmp_path, pinned):
    job = ["--py-files", MODULE, *python_job("actions/threads.py")]
    result = Spark(tmp_path, SPARK_3).submit(job, agent=False, env={"PYSPARK_PIN_THREAD": pinned})
    assert result.stdout.splitlines()[-2:] == ["right: 24", "left: None"]


SELF_PORTRAIT = """
import os, pickle, subprocess, sys
class Own: pass
own = sys.modules.get("sitecustomize")
print(__name__, sys.argv, sys.path, os.environ.get("PYTHONPATH"), pickle.dumps(Own()), own)
code = "import sys; print(sys.path, 'edenscope' in sys.modules)"
print(subprocess.check_output([sys.executable, "-c", code]))
sys.stderr.write(f"imported: {'edenscope' in sys.modules}\\n")
1 / 0
"""


def compare_with_plain_python(folder, env, program=paths.EDENSCOPE):
    """Returns whether the module was imported."""
    (folder / "bin").mkdir(exist_ok=True)
    (folder / "bin/spark-submit").touch(0o755)
    (folder / "job.py").write_text(SELF_PORTRAIT)
    command = [sys.executable, "job.py", "two words", "--help"]
    how = {"env": {"SPARK_HOME": folder, "PYTHONPATH": None, **env}, "cwd": folder, "check": False}
    plain = processes.run(command, **how)
    watched = processes.run([program, "run", "--", *command], **how)
    assert (watched.returncode, watched.stdout) == (1, plain.stdout)
    assert plain.stderr in re.sub("imported: True", "imported: False", watched.stderr)
    return "imported: True" in watched.stderr


@pytest.mark.parametrize("own", [None, "import sys; sys.argv.append('customised')"])
def test_python_starts_as_it_would_have(tmp_path, own):
    if own:
        (tmp_path / "own").mkdir()
        (tmp_path / "own/sitecustomize.py").write_text(own)
    assert compare_with_plain_python(tmp_path, {"PYTHONPATH": own and f"{tmp_path}/own:"})


def test_a_worker_does_not_import_the_module(tmp_path):
    assert not compare_with_plain_python(tmp_path, {"PYTHON_WORKER_FACTORY_SECRET": "x"})


def test_a_damaged_module_does_not_stop_the_script(tmp_path):
    prefix = tmp_path / "prefix"
    processes.run(["cmake", "--install", paths.BUILD, "--prefix", prefix])
    assert compare_with_plain_python(tmp_path, {}, prefix / "bin/edenscope")
    (prefix / "lib" / MODULE.name).write_bytes(MODULE.read_bytes()[100:])
    assert not compare_with_plain_python(tmp_path, {}, prefix / "bin/edenscope")


@pytest.mark.parametrize("fault", ["pass", "del py4j.clientserver.GatewayClient"])
def test_py4j_fails_as_it_would_have(fault):
    """The gateway's port is bound and takes no connection."""
    code = f"""
import socket, sys, py4j.clientserver
{fault}
__import__(sys.argv[1])
closed = socket.socket()
closed.bind(("127.0.0.1", 0))
java = py4j.clientserver.JavaParameters(port=closed.getsockname()[1])
python = py4j.clientserver.PythonParameters(port=0, eager_load=False)
py4j.clientserver.ClientServer(java, python).entry_point.count()
"""
    env = {"PYTHONPATH": f"{MODULE}:{jvm.spark_home(SPARK_4).parent}"}
    plain, watched = (
        processes.run([sys.executable, "-c", code, module], env=env, check=False).stderr
        for module in ("os", "edenscope")
    )
    assert "ConnectionRefusedError" in plain
    assert watched.splitlines()[-1] == plain.splitlines()[-1]
    if sys.version_info >= (3, 11):
        assert watched == plain
