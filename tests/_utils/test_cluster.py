"""A real Dask cluster on 127.0.0.1."""

import os
import signal
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

import lbrm
from lbrm._utils import dask_cluster
from tests.browser.driver import free_port


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=50,
    ) as cluster:
        yield cluster.scheduler_address


def test_commands_give_the_same_results_on_a_cluster(scheduler, run, shop_csv):
    with Client(scheduler, set_as_default=False) as client:
        for options in (["--runs", 1], ["--runs", 3]):
            command = ["evaluate", shop_csv, "--label", "category", "--json", *options]
            before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
            assert run(*command, "--scheduler", scheduler).json == run(*command, "--jobs", 1).json
            assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before


def test_a_killed_worker_changes_nothing(scheduler, foods):
    with Client(scheduler, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())[:1]

    def kill_one(done, _):
        if done > 0.1 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    with lbrm.cluster(scheduler):
        study = lbrm.study("foods", progress=kill_one)
        assert study.score(study.choose()) == foods.score(foods.choose())
    assert not victims


def test_a_worker_without_lbrm_is_named(scheduler, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_PACKAGE", "no_such_package")
    with pytest.raises(lbrm.InputError, match="cannot import lbrm"), lbrm.cluster(scheduler):
        pass


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("lost", "words"), [("worker", "no worker"), ("scheduler", "no longer")])
def test_losing_the_cluster_gives_one_message(monkeypatch, lost, words):
    monkeypatch.setattr(dask_cluster, "NO_WORKER_SECONDS", 2)
    port = free_port()
    address, here = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    here += ["--dashboard-address", "127.0.0.1:0"]
    arguments = {"scheduler": ["--port", str(port)], "worker": [address, "--no-nanny"]}
    processes = {
        name: subprocess.Popen([sys.executable, "-m", "dask", name, *own, *here])
        for name, own in arguments.items()
    }
    try:
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=60)
        with pytest.raises(lbrm.InputError, match=words), lbrm.cluster(address):
            lbrm.study("foods", progress=lambda done, _: done > 0.1 and processes[lost].kill())
    finally:
        for process in processes.values():
            process.kill()
            process.wait()


def test_an_absent_scheduler_is_named(run):
    address = f"tcp://127.0.0.1:{free_port()}"
    assert (
        f"no Dask scheduler answers at “{address}”"
        in run("evaluate", "foods", "--scheduler", address).error
    )


def test_a_worker_of_another_release_is_refused_also_if_it_joins_later():
    def become_older():
        from lbrm._utils import version

        version.VERSION = "0.9"

    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    words = r"has lbrm 0\.9, and this machine has"
    rows = lbrm.read([[0], [5], [9]] * 20, ["Meat > Beef", "Meat > Lamb", "Fish"] * 20)
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **here) as local,
        Client(local, set_as_default=False) as client,
    ):
        with lbrm.cluster(local.scheduler_address):
            client.restart()  # a new process takes the place of the one that was checked
            client.run(become_older)
            with pytest.raises(lbrm.InputError, match=words):
                lbrm.study(rows, model="linear")
        with pytest.raises(lbrm.InputError, match=words), lbrm.cluster(local.scheduler_address):
            pass
