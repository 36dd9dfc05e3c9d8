"""`learnflow dashboard` in a process of its own, watching a run that this process records."""

import json
import os
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

import learnflow as tf
from tests.browser.jupyterlab import PATIENCE, ROOT

pytestmark = pytest.mark.browser
TAG = "=损失 $a$ <b>"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    (folder / "voila.py").write_text("raise SystemExit('a file beside the logs was run')", encoding="utf-8")
    command = [sys.executable, "-P", "-m", "learnflow", "dashboard", ".", "--port", "0", "--no-browser"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), os.environ["PYTHONPATH"]])}
    with psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield folder, next(line.strip() for line in process.stdout if "http://" in line), process
        finally:
            if process.poll() is None:
                process.terminate()


def train(w, steps):
    for step in steps:
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.square(w))
        tf.summary.scalar(TAG, loss, step=step)
        tf.summary.image("picture", np.eye(8).reshape(1, 8, 8, 1), step=step)
        tf.summary.text("note", f"<i>at {step}</i>", step=step)
        w.assign_sub(0.1 * tape.gradient(loss, w))


def test_a_live_run_in_every_panel(chromium, served):
    folder, address, _ = served
    page, requests, errors = chromium.new_page(), [], []
    page.set_default_timeout(PATIENCE * 1000)
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto(address)
    page.get_by_text("There are no runs").wait_for()

    w = tf.Variable([3.0, 1.0], name="w")
    tile = page.locator(".tile", has_text=TAG)
    with tf.record(folder / "live"):
        train(w, range(3))
        expect(tile).to_contain_text("step 2")
        train(w, range(3, 30))
        tf.sqrt(-1.0)
        expect(tile).to_contain_text("step 29")

    with page.expect_download() as download:
        tile.get_by_role("button", name="CSV").click()
    assert Path(download.value.path()).read_text(encoding="utf-8-sig").count(f"live,'{TAG},") == 30
    with page.expect_download() as download:
        tile.get_by_role("button", name="PNG").click()
    assert Path(download.value.path()).read_bytes().startswith(b"\x89PNG")
    page.get_by_placeholder("Filter tags").fill("损")
    expect(page.locator(".tile")).to_have_count(1)

    tile.locator(".chart").hover(position={"x": 20, "y": 50})
    expect(page.get_by_role("tooltip")).to_contain_text("live, step 0: 10")
    tile.locator(".chart").click(position={"x": 20, "y": 50})
    expect(page.get_by_role("tab", selected=True)).to_have_text("Ops")
    expect(page.locator(".list")).to_contain_text("[9, 1]")

    for title, words in {
        "Histograms": "2 values from",
        "Text": "<i>at 0</i>",
        "Graph": "∇ gradients",
        "Stepper": "Forward: Square",
        "Gradients": "6.32",
        "Mistakes": "tf.sqrt(-1.0)",
        "Images": "picture",
    }.items():
        page.get_by_role("tab", name=title).click()
        expect(page.locator("#rendered_cells")).to_contain_text(words)
    expect(page.locator(".tile img")).to_have_js_property("naturalWidth", 8)
    origin = address.partition("/?")[0]
    expect(page.locator(".lf-view :is(i, script), .title b")).to_have_count(0)
    # With ipywidgets 7, Voilà asks an older MathJax to typeset each label. The label is drawn all the same.
    errors = [error for error in errors if "(reading 'Queue')" not in error]
    assert not errors and all(url.startswith((origin, "blob:", "data:")) for url in requests)


def test_a_class_report_appears_and_a_mark_gives_its_feedback(chromium, served):
    folder, address, _ = served
    page = chromium.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(address)
    page.locator(".title").first.wait_for()
    exercises = [{"id": f"{lesson}-1", "lesson": lesson, "max_points": 1} for lesson in ("stack", "reshape")]
    wrong = {"points": 0, "status": "wrong", "misconception": "joined", "feedback": "Use `axis=1`, not <b>."}
    students = [{"name": f"<i>{i}", "results": {one["id"]: wrong for one in exercises}} for i in range(60)]
    report = {"version": 1, "exercises": exercises, "students": students}
    (folder / "class.json").write_text(json.dumps(report), encoding="utf-8")

    page.get_by_role("tab", name="Class").click()
    page.get_by_role("button", name="reshape").click()
    expect(page.locator(".lf-class")).to_contain_text("60 of 60reshape-1")
    mark = page.locator("[data-action='cell 50 0']")
    mark.scroll_into_view_if_needed()
    place = mark.bounding_box()
    mark.click()
    expect(page.locator(".feedback")).to_have_text("<i>50, reshape-1: wrong. Use axis=1, not <b>.")
    assert mark.bounding_box() == place
    page.close()


def test_marking_from_the_keyboard_writes_marks_csv(chromium, served):
    folder, address, _ = served
    exercise = {"id": "why", "lesson": "sums", "max_points": 4, "by_hand": True, "model": "It is linear."}
    answers = {"kim": "A line stays a line.", "max": "<b>No idea", "noor": "It is straight."}
    students = [
        {"name": name, "results": {"why": {"points": 0, "status": "manual", "answer": answer}}}
        for name, answer in answers.items()
    ]
    report = {"version": 2, "exercises": [exercise], "students": students}
    (folder / "class.json").write_text(json.dumps(report), encoding="utf-8")
    page = chromium.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(address)
    page.get_by_role("tab", name="Class").click()
    page.get_by_role("button", name="Marking (3 to do)").press("Enter")
    page.locator("input[name=points]:focus").wait_for()
    expect(page.locator(".pair")).to_contain_text("A line stays a line.Model answerIt is linear.")

    page.keyboard.type("9\n")
    page.get_by_text("Not saved: '9' is no number from 0 to 4").wait_for()
    for keys in ("2,5", "Tab", "Say why, too", "Enter", "0", "ArrowDown", "Alt+1", "Enter"):  # without waiting
        (page.keyboard.press if keys[0] in "TEA" else page.keyboard.type)(keys)
    page.get_by_text("Saved noor").wait_for()
    rows = (folder / "marks.csv").read_text(encoding="utf-8-sig").splitlines()
    assert rows[1:] == ['kim,why,2.5,"Say why, too"', "max,why,0,", 'noor,why,2.5,"Say why, too"']
    assert "noor,2.5,4" in (folder / "totals.csv").read_text(encoding="utf-8")
    page.close()


def test_a_reload_ends_the_old_pages_kernel(chromium, served):
    _, address, process = served
    others = set(process.children())
    page = chromium.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(address)
    page.locator(".title").first.wait_for()
    own = set(process.children()) - others
    page.reload()
    assert own and psutil.wait_procs(own, timeout=PATIENCE / 2)[1] == []
    page.close()


def status(url, **headers):
    """The status of a request to our own server, and the path at which it ended."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(url, headers=headers)) as response:
            return response.status, re.sub(r"http://[^/]*|\?.*", "", response.url)
    except urllib.error.HTTPError as refusal:
        return refusal.code, ""


def test_it_needs_its_token_and_serves_no_file(served):
    _, address, process = served
    origin, _, query = address.partition("/?")
    connections = process.net_connections() if psutil.version_info >= (6,) else process.connections()
    assert {c.laddr.ip for c in connections if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert status(origin) == status(f"{origin}/?token=wrong") == (200, "/login")
    assert status(address, Host="elsewhere.example")[0] == 403
    for name in ("dashboard.ipynb", "template/page.css"):
        assert status(f"{origin}/voila/files/{name}?{query}")[0] == 403
    for path in ("voila.py", "files/voila.py", "api/contents", "voila/files/voila.py", "voila/static/..%2fvoila.py"):
        assert status(f"{origin}/{path}?{query}")[0] in (403, 404), path
    assert status(f"{origin}/voila/render/dashboard.ipynb")[1] in ("", "/login")


def test_ctrl_c_leaves_no_kernel(served):
    _, address, process = served
    assert status(address)[0] == 200
    kernels = process.children(recursive=True)
    assert kernels
    if sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process alone")
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 0
    assert psutil.wait_procs(kernels, timeout=10)[1] == []
