"""Decides which tasks a release takes, and copies the evidence for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import F

from export_app.releases.models import Omission, Return
from export_app.releases.queries import verdicts_by
from export_app.releases.schemas import ReleaseRequest
from pilot_app.audits.models import Audit
from pilot_app.audits.queries import latest_audits
from pilot_app.models import Calibration
from pilot_app.regrades.models import Regrade
from review_app.approval.models import Decision
from tasks_app.models import Environment, Task
from taskvet.paging import batches
from taskvet_engine.audit import KNOWN_CHEAT

Reason = Omission.Reason


@dataclass(frozen=True)
class Candidate:
    task: int
    version: int
    evidence: dict[str, Any]


def choose(environment: Environment, wanted: ReleaseRequest) -> Iterator[Candidate | Omission]:
    """One or the other for every task. The omissions are unsaved, and have no release yet."""
    tasks = environment.tasks.select_related("current_version")
    for batch in batches(tasks.defer("search_text", "current_version__document"), 500):
        yield from _choose(batch, wanted)


def _choose(tasks: Sequence[Task], wanted: ReleaseRequest) -> Iterator[Candidate | Omission]:
    versions = [task.current.pk for task in tasks if task.state == Task.State.APPROVED]
    audits, results = latest_audits(versions), _results(versions, wanted.endpoint)
    decisions = Decision.objects.filter(version__in=versions, kind=Decision.Kind.APPROVED).order_by("pk")
    approvals = {row.version_id: row for row in decisions}
    returns = Return.objects.filter(entry__version__in=versions, dismissed_by=None).order_by("pk")
    returned = dict(returns.values_list("entry__version", "reason"))
    regrades = Regrade.objects.filter(calibration__in=results.values(), target=F("calibration__version"))
    rejudged = dict(regrades.exclude(judge_model="").values_list("target", "judge_model"))
    for task in tasks:
        pk = task.current.pk
        audit, result = audits.get(pk), results.get(pk)
        if task.state in Task.OUT_OF_USE:
            yield Omission(version_id=pk, reason=task.state)
        elif pk not in approvals:
            yield Omission(
                version_id=pk, reason=Reason.NOT_APPROVED, detail=f"{task.get_state_display().capitalize()}."
            )
        elif pk in returned:
            yield Omission(version_id=pk, reason=Reason.SENT_BACK, detail=returned[pk])
        elif not (audit and audit.ok):
            # No finding is quoted: a known cheat's would tell a blind reviewer how its attempt was graded.
            faulted = audit and audit.status == Task.Audit.FAULT
            yield Omission(version_id=pk, reason=Reason.AUDIT_FAULT if faulted else Reason.NOT_AUDITED)
        elif (verdict := result.verdict if result else Reason.NO_VERDICT) not in wanted.verdicts:
            yield Omission(version_id=pk, reason=verdict, detail=_tally(result) if result else "")
        else:
            evidence = {
                "origin": task.origin,
                "approval": _approval(approvals[pk]),
                "audit": _audit(audit),
                "pilot": _pilot(result, rejudged.get(pk)) if result else None,
            }
            yield Candidate(task.pk, pk, evidence)


def _results(versions: list[int], endpoint: str | None) -> dict[int, Calibration]:
    """The newest verdict on each of these very versions."""
    rows = verdicts_by(endpoint).filter(version__in=versions)
    newest = rows.select_related("pilot").order_by("version_id", "-pilot_id").distinct("version_id")
    return {row.version_id: row for row in newest}


def _tally(result: Calibration) -> str:
    return f"{result.pilot.model} passed {result.passes} of {result.decided} in pilot {result.pilot_id}."


def _approval(decision: Decision) -> dict[str, Any]:
    return {
        "approved_at": decision.created_at.isoformat(),
        "independent": not decision.self_approved,
        "waived": bool(decision.waiver),
        "realism": decision.realism,
    }


def _audit(audit: Audit) -> dict[str, Any]:
    """Without known cheats, which a lead who holds their attempts for review may not learn of."""
    findings = (finding for finding in audit.findings if not finding.get("attempt"))
    return {
        "ok": audit.ok,
        "judge": audit.judge_model or None,
        "passed": [probe for probe in audit.passed if probe != KNOWN_CHEAT],
        "findings": [{key: finding[key] for key in ("probe", "level", "message")} for finding in findings],
    }


def _pilot(result: Calibration, rejudged_by: str | None) -> dict[str, Any]:
    pilot = result.pilot
    return {
        "id": pilot.pk,
        "model": pilot.model,
        "imported": pilot.endpoint_id is None,
        "judge": rejudged_by or pilot.judge_model or None,
        "simulated_user": pilot.user_model_name or None,
        "settings": {"temperature": pilot.temperature, "max_tokens": pilot.max_tokens},
        "plan": result.plan,
        "band": pilot.band,
        "attempts": result.decided,
        "passes": result.passes,
        "errors": result.errors,
        "pass_rate": result.pass_rate,
        "interval": result.interval,
        "verdict": result.verdict,
        "regraded": result.approximate,
    }
