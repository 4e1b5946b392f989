"""The speedscope and collapsed exports, in speedscope itself."""

import json
import re
import shutil

import jsonschema
import pytest
from playwright.sync_api import sync_playwright
from recording import Sample, Totals, exactly, process_of


def samples_of(document):
    """speedscope saves what it has imported as events, which open and close frames."""
    names = [frame["name"] for frame in document["shared"]["frames"]]
    for profile in document["profiles"]:
        stack, now = [], profile["startValue"]
        for event in profile["events"]:
            if stack and event["at"] > now:
                yield Sample(profile["name"], list(stack), event["at"] - now)
            now = event["at"]
            if event["type"] == "O":
                stack.append(names[event["frame"]])
            else:
                stack.pop()


@pytest.fixture(scope="module")
def read(node_modules):
    """Opens a file in speedscope, and has it save what it understood."""
    address = (node_modules / "speedscope/dist/release/index.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 400, "height": 300})
        page.set_default_timeout(120_000)

        def read(path):
            page.goto(address)
            page.set_input_files("input[type=file]", path)
            with page.expect_download() as download:
                page.get_by_text("Export").click()
            return list(samples_of(json.loads(download.value.path().read_text())))

        yield read
        browser.close()


def test_file_follows_the_published_schema(job, node_modules):
    schema = node_modules / "speedscope/dist/release/file-format-schema.json"
    document = json.loads(job.export(".speedscope.json").read_text())
    jsonschema.validate(document, json.loads(schema.read_text()))
    assert {profile["unit"] for profile in document["profiles"]} == {"microseconds"}


@pytest.mark.parametrize("metric", ["cpu", "await", "peak"])
def test_totals_equal_the_json_reports(job, read, metric):
    samples = read(job.export(".speedscope.json", f"--metric={metric}"))
    job.assert_totals_match(Totals.of(samples), metric)


def test_processes_threads_and_labels_stay_apart(job, read):
    samples = read(job.export(".speedscope.json"))
    job.assert_processes_match((sample.track, sample.amount) for sample in samples)
    assert len({sample.track for sample in samples if process_of(sample.track) == 1}) >= 2
    inner = [s.amount for s in samples if s.names[:2] == ["[label: outer]", "[label: inner]"]]
    assert sum(inner) == exactly(job.label_cpu_us("inner"))


@pytest.mark.parametrize("option", ["--label=worker", "--until={:.3f}"])
def test_filters_apply(job, read, option):
    option = option.format(job.report()["elapsed_s"] / 4)
    totals = Totals.of(read(job.export(".speedscope.json", option)))
    job.assert_totals_match(totals, "cpu", option)
    assert sum(totals.own.values()) < job.total("cpu")


@pytest.mark.parametrize("metric", ["cpu", "wall", "allocated"])
def test_collapsed_stacks_add_up(job, read, metric):
    samples = [
        Sample(names[0], [re.sub(r" \([^()]*\)$", "", name) for name in names[1:]], amount)
        for _, names, amount in read(job.export(".collapsed", f"--metric={metric}"))
    ]
    job.assert_totals_match(Totals.of(samples), metric)
    if metric == "cpu":
        job.assert_processes_match((sample.track, sample.amount) for sample in samples)
