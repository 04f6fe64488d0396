"""The report and the server, in real Chromium and over real loopback connections."""

import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from samples import CASES, write_records

import entitygrid as eg

pytestmark = pytest.mark.extras

OFF_TOPIC = CASES["off-topic-sentence-a"]["text"]
HOSTILE = "The dam <img src=x onerror=alert(1)> held. The dam <script>alert(2)</script> fell."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    import httpx

    folder = tmp_path_factory.mktemp("server")
    command = [sys.executable, "-m", "entitygrid", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield SimpleNamespace(url=url, post=client.post, get=client.get)
        finally:
            process.terminate()
        assert (process.stdout.read(), list(folder.iterdir())) == ("", []), "it kept something"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        # No name resolves, so the browser's own background services reach nothing.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=[rules, "--no-proxy-server"])


@pytest.fixture
def page(browser):
    page = browser.new_page()
    page.requested, problems = [], []
    page.on("request", lambda request: page.requested.append(request.url))
    page.on("dialog", lambda dialog: problems.append(dialog.message))
    page.on("pageerror", problems.append)
    yield page
    page.close()
    assert not problems


def open_report(page, tmp_path, text):
    (tmp_path / "report.html").write_text(eg.explain(text).to_html(), encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())


def background(locator):
    return locator.evaluate("element => getComputedStyle(element).backgroundColor")


def test_the_report_is_one_file_that_marks_the_weak_link(page, tmp_path):
    open_report(page, tmp_path, OFF_TOPIC)
    assert len(page.requested) == 1
    assert "The airline" in page.locator(".flagged").inner_text()
    assert page.get_by_role("note").inner_text().startswith("Shares no entity")
    assert (page.locator(".curve .alarm").count(), page.locator(".curve .dot").count()) == (1, 7)


def test_a_chain_lights_on_hover_and_by_keyboard(page, tmp_path):
    open_report(page, tmp_path, OFF_TOPIC)
    heaps = page.locator(".prose [data-chain]", has_text="heap")
    unlit = background(heaps.last)
    heaps.first.hover()
    assert background(heaps.last) != unlit
    page.mouse.move(0, 0)
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Sentence 4"
    page.keyboard.press("Tab")
    chain = page.locator(":focus").get_attribute("data-chain")
    assert background(page.locator(f'.prose [data-chain="{chain}"]').first) != unlit
    assert background(heaps.last) == unlit


def test_the_report_fits_a_phone_and_follows_the_colour_scheme(page, tmp_path):
    page.set_viewport_size({"width": 340, "height": 700})
    open_report(page, tmp_path, f"{OFF_TOPIC} " * 5 + "x" * 200)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    light = background(page.locator(".eg"))
    page.emulate_media(color_scheme="dark")
    assert background(page.locator(".eg")) != light


def test_printed_reports_never_share_a_page(page, cli, tmp_path):
    import pypdfium2

    names = ("Ann", "Ben", "Cas")
    data = write_records("a.jsonl", [{"id": n, "text": "A dam held. It fell."} for n in names])
    cli("explain", data, "-o", "class.html")
    page.goto((tmp_path / "class.html").as_uri())
    sheets = [sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf())]
    assert [[name for name in names if name in text] for text in sheets] == [[n] for n in names]


def test_the_editor_updates_uploads_and_reorders(page, server, story):
    from playwright.sync_api import expect

    page.goto(server.url)
    page.fill("#text", OFF_TOPIC)
    expect(page.locator(".flagged")).to_contain_text("The airline")
    page.fill("#text", HOSTILE)
    expect(page.locator(".prose")).to_contain_text("<script>alert(2)</script>")
    assert page.locator("#report img, #report script").count() == 0

    backwards = " ".join(" ".join(eg.grid(story).sentences[::-1]).split()) + " Café."
    upload = {"name": "a.txt", "mimeType": "text/plain", "buffer": backwards.encode("utf-16")}
    page.set_input_files("#file", upload)
    expect(page.locator("#text")).to_have_value(backwards)
    expect(page.locator("#report h1")).to_have_text("a.txt")
    page.click("#reorder")
    expect(page.locator("#text")).to_have_value(eg.reorder(backwards).text)
    page.click("#undo")
    expect(page.locator("#text")).to_have_value(backwards)
    page.set_input_files("#file", upload | {"name": "b.txt", "buffer": bytes(range(256)) * 9})
    expect(page.locator("#status")).to_contain_text("binary file")


def test_the_api_docs_load_nothing_from_outside(page, server):
    page.goto(server.url + "docs")
    page.get_by_text("/api/explain").wait_for()
    assert all(url.startswith((server.url, "data:")) for url in page.requested)


def test_the_api_answers_as_python_does(server):
    def answer(name, **more):
        return server.post(f"api/{name}", json={"id": "0", "text": OFF_TOPIC} | more).json()

    assert answer("score")["score"] == eg.score(OFF_TOPIC)
    assert answer("score", model="entropy(order=1)")["score"] == eg.score(
        OFF_TOPIC, "entropy(order=1)"
    )
    for name in ("grid", "explain", "reorder"):
        assert answer(name) == getattr(eg, name)(OFF_TOPIC).to_record()


def test_a_text_that_has_no_grid_is_refused_with_the_reason(server):
    text = "Le barrage a tenu longtemps. Puis il a cédé, et la vallée a été inondée."
    response = server.post("api/grid", json={"text": text})
    assert (response.status_code, "in French" in response.json()["detail"]) == (422, True)


@pytest.mark.parametrize("name", ["a.csv", "a.tab", "a.xlsm"])
def test_an_uploaded_table_is_refused_with_advice(server, name):
    response = server.post("upload", params={"name": name}, content=b"text\nA dam held.")
    assert (response.status_code, "paste one of them" in response.text) == (422, True)


def test_twenty_clients_get_the_same_answers_as_one(server):
    texts = [case["text"] for case in CASES.values()]
    calls = [(name, text) for text in texts for name in ("score", "grid", "explain", "reorder")]

    def call(pair):
        return server.post(f"api/{pair[0]}", json={"text": pair[1]}).raise_for_status().json()

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(call, calls)) == list(map(call, calls))


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"content": b"x" * 10_000_001}, 413, "Too Large"),
        ({"json": {"text": "x" * 500_001}}, 413, "limit of 500,000 characters"),
        ({"json": {"text": "Go on. " * 10_001}}, 413, "limit of 10,000 sentences"),
        ({"content": b"{oops", "headers": {"content-type": "application/json"}}, 422, "JSON"),
        (
            {"content": b"[" * 99_999, "headers": {"content-type": "application/json"}},
            400,
            "parsing",
        ),
        ({"json": {}}, 422, "needs text or sentences"),
        ({"json": {"text": 3}}, 422, "body.text"),
        ({"json": {"path": "a.txt"}}, 422, "body.path"),
        (
            {"json": {"text": "", "model": str(eg.models.specs.SHIPPED_MODELS / "grid-cnn")}},
            422,
            "unknown model",
        ),
        ({"json": {"text": "", "model": "flow-deep(folder=.)"}}, 422, "is served only"),
        ({"json": {"text": ""}, "headers": {"host": "rebound.example"}}, 400, "Invalid host"),
        ({"json": {"text": ""}, "headers": {"sec-fetch-site": "cross-site"}}, 403, "other sites"),
    ],
)
def test_a_bad_request_gets_a_clear_refusal(server, request_, status, cause):
    response = server.post("api/score", **request_)
    assert (response.status_code, cause in response.text) == (status, True), response.text[:200]
