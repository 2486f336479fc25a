import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.browser.driver import free_port
from tests.conftest import PROJECT

PATIENCE = 120_000


@contextmanager
def jupyter_lab(folder):
    port = free_port()
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test"]
    command += ["--LabApp.expose_app_in_browser=True", "--LabApp.news_url=None"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--LabApp.extension_manager=readonly"]
    env = os.environ | dict.fromkeys(homes, str(folder / "home"))
    with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE) as server:
        try:
            assert any(b"is running at" in line for line in server.stderr)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
            server.communicate()


def test_the_example_runs_in_jupyterlab_and_the_policy_follows_the_slider(browser, tmp_path):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    (tmp_path / "sample_data").symlink_to(PROJECT / "sample_data")
    with (
        jupyter_lab(tmp_path) as url,
        browser.new_page(viewport={"width": 1600, "height": 3000}) as page,
    ):
        page.goto(f"{url}/lab/tree/examples/ship-a-policy.ipynb?token=test")
        expect(page.get_by_text("| Idle")).to_be_visible(timeout=PATIENCE)
        run_all = "jupyterapp.commands.execute('notebook:run-all-cells')"
        page.evaluate(run_all)
        expect(page.get_by_role("columnheader", name="needs_review")).to_be_visible(
            timeout=PATIENCE
        )
        assert (tmp_path / "examples/foods.lbrm").exists()
        ha, slider = page.locator("[data-metric=ha]"), page.get_by_label("λ: how cautious")
        before, box = ha.inner_text(), slider.bounding_box()
        page.mouse.move(box["x"] + box["width"] * 0.5, middle := box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * 0.8, middle, steps=5)
        page.mouse.up()
        expect(ha).not_to_have_text(before)
        cell = page.locator(".jp-CodeCell", has_text="study.score(widget.policy)")
        cell.locator(".cm-content").fill(
            "print(f\"HA {study.score(widget.policy, 'validation').ha:.3f}\")"
        )
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text(f"HA {ha.inner_text()}")).to_be_visible(timeout=PATIENCE)
