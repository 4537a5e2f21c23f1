"""The targets, and the rows of the table."""

import sys
from dataclasses import dataclass, field

from accuracy.targets import Targets

from .measures import Result
from .ours import Cost, Workshop
from .subject import Subject

HEADER = ("Model", "Method", "Bytes", "KL", "Same top", "Cosine", "Tuning")

_I8_ROOM = 1.1
_SHARE_OF_Q4_0 = 0.5
_ASKED_KL, _MOST_UNSEEN_KL = 0.02, 0.03
_MOST_SECONDS, _MOST_PEAK_BYTES = 600, 8e9
_MOST_MODULE_BYTES = 110e6
_SAME_ANSWER_KL = 1e-6
# An export's constants include masks and tables of angles, which llama.cpp computes as it runs.
_SAME_SIZE = 1.001


@dataclass
class Checker:
    rows: list[tuple[str, ...]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    targets: Targets = field(default_factory=Targets)

    def _add(
        self, subject: Subject, method: str, result: Result, cost: Cost | None = None
    ) -> Result:
        logits = (f"{result.divergence:.4f}", f"{result.same_top:.1%}", "")
        measures = logits if subject.has_logits else ("", "", f"{result.cosine:.5f}")
        tuning = f"{cost.seconds:.0f} s, {cost.peak_bytes / 1e9:.1f} GB" if cost else ""
        self.rows.append((subject.name, method, f"{result.size:,}", *measures, tuning))
        print(*filter(None, self.rows[-1]), sep=", ", file=sys.stderr, flush=True)
        return result

    def _expect(self, subject: Subject, what: str, found: float, most: float) -> None:
        complaint = f"{subject.name}: {what} is {found:.6g}, over {most:.6g}"
        self.targets.expect(found <= most, complaint)

    def _expect_better(
        self, subject: Subject, what: str, ours: Result, peer: Result, share: float
    ) -> None:
        self._expect(subject, f"the size of {what}", ours.size, peer.size * _SAME_SIZE)
        if subject.has_logits:
            self._expect(subject, f"the KL of {what}", ours.divergence, share * peer.divergence)

    def _check_budget(self, subject: Subject, workshop: Workshop, all_i8_bytes: int) -> None:
        budget = f"--max-kl={_ASKED_KL}"
        model, cost = workshop.tune(budget)
        found = self._add(subject, f"**Precast, {budget}**", workshop.judge(model), cost)
        self._expect(subject, f"the KL of {budget}", found.divergence, _MOST_UNSEEN_KL)
        self._expect(subject, f"the file of {budget}", model.stat().st_size, all_i8_bytes - 1)
        self._expect(subject, f"the time of {budget}", cost.seconds, _MOST_SECONDS)
        self._expect(subject, f"the memory of {budget}", cost.peak_bytes, _MOST_PEAK_BYTES)

    def check(self, subject: Subject, workshop: Workshop) -> None:
        i8_model, i4_model = workshop.compress("i8"), workshop.compress("i4")
        q8 = self._add(subject, "Q8_0", subject.peer("peer_gguf", "Q8_0"))
        i8 = self._add(subject, "**Precast, i8**", workshop.judge(i8_model))
        q4 = self._add(subject, "Q4_0", subject.peer("peer_gguf", "Q4_0"))
        i4 = self._add(subject, "**Precast, i4**", workshop.judge(i4_model))
        nncf = self._add(subject, "NNCF int4", subject.peer("peer_nncf", "awq"))
        self._expect_better(subject, "i8", i8, q8, _I8_ROOM)
        self._expect_better(subject, "i4", i4, q4, 1)

        model, cost = workshop.tune(f"--max-bytes={min(q4.size, nncf.size)}")
        tuned = self._add(subject, "**Precast, --max-bytes**", workshop.judge(model), cost)
        self._expect_better(subject, "--max-bytes, beside Q4_0,", tuned, q4, _SHARE_OF_Q4_0)
        self._expect_better(subject, "--max-bytes, beside NNCF,", tuned, nncf, 1)
        if subject.has_logits:
            self._check_budget(subject, workshop, i8_model.stat().st_size)
        if subject.name == "smollm2":
            found = workshop.judge_in_iree(i4_model)
            self.notes.append(
                f"{subject.name} in i4: IREE's module has {found.size:,} bytes, "
                f"and a KL of {found.divergence:.1e} from the runner's answer"
            )
            self._expect(subject, "the size of IREE's module", found.size, _MOST_MODULE_BYTES)
            self._expect(subject, "IREE's KL from the runner", found.divergence, _SAME_ANSWER_KL)
