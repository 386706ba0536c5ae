"""How often the audit complains of sound tasks: public ones, and the demo's."""

import csv
from collections import Counter, defaultdict

import pytest

from export_app import demo
from taskvet_engine.audit import Neighbours, audit
from tests.engine.audit.tasks import CHAT, answer, task
from tests.support.data import read_jsonl, shared


@pytest.mark.slow
def test_fewer_than_one_in_a_hundred_gsm8k_tasks_are_faulted():
    rows = read_jsonl(shared("gsm8k/test.jsonl"))
    expected = [row["answer"].rpartition("####")[2].strip() for row in rows]
    neighbours = Neighbours.of([value] for value in expected)
    reports = [
        audit(
            CHAT,
            task(answer(value, match="number"), prompt=row["question"], reference=row["answer"]),
            neighbours=neighbours,
        )
        for row, value in zip(rows, expected, strict=True)
    ]
    not_ok = sum(not report.ok for report in reports)
    print(
        f"\nNot ok: {not_ok} of {len(rows)}", Counter((f.probe, f.level) for r in reports for f in r.findings)
    )
    assert len(rows) == 1319
    assert not_ok < 0.01 * len(rows)


def test_expert_criteria_seldom_draw_a_warning():
    rubrics = defaultdict(list)
    for name in ("DIY", "Gaming"):
        with open(shared(f"ace-rubrics/ACE-{name}.csv"), encoding="utf-8", newline="") as lines:
            for row in csv.DictReader(lines):
                rubrics[name, row["Task ID"]].append({"text": row["Description"]})
    findings = [
        finding
        for rubric in rubrics.values()
        for finding in audit(CHAT, task(*rubric, reference="Done.")).findings
    ]
    warnings = [finding.message for finding in findings if finding.level == "warning"]
    criteria = sum(map(len, rubrics.values()))
    print(f"\nWarnings: {len(warnings)} on {criteria} criteria", *warnings, sep="\n")
    assert criteria == 317
    assert len(warnings) < 0.02 * criteria


@pytest.mark.parametrize("name", demo.SAMPLES)
def test_of_the_demos_tasks_only_the_one_flawed_on_purpose_draws_a_finding(name):
    sample = demo.read(name)
    environment = CHAT | {"spec": sample["environment"]["spec"]}
    for document in sample["tasks"]:
        levels = {finding.level for finding in audit(environment, document).findings} - {"not_checked"}
        assert "fault" in levels if document["id"] == "flawed" else not levels, document["id"]
