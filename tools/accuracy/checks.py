"""The targets, and the rows of the two tables.

A ResNet is checked for its error, for what folding leaves of it, and against the release. A
transformer must be as accurate as each peer that narrows as much of the work, and nearly all of
that work must be proved to fit in f16.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from .cases import PROVED
from .listing import count_batch_norm_ops, count_casts, count_transposes
from .measures import Distance, distance
from .reference import Reference, Run
from .targets import Targets
from .toolchain import Optimized, Toolchain

_LEAST_COSINE = {"f16": 0.9999, "bf16": 0.999}
_LARGEST_F32_ERROR = 1e-4
_LARGEST_F16_BYTES = 0.51
_MOST_TRANSPOSES = 2
_LEAST_NARROW_SHARE = 0.95
_LEAST_PROVED_SHARE = 0.99
# A peer is a fair rival unless it leaves this much more of the work in f32.
_SAME_SHARE = 0.01
# One sensitive token can hold half of a batch's squared error. Halving the embedding tables, which
# torch.autocast does not, is worth a gap of that size.
_TEXT_F16_ERROR_ROOM = 2
# Other roundings of the same weights change a ResNet's RMS error by less than this.
_RELEASE_ERROR_ROOM = 1.1
_SAME_SIZE = 0.001

_I32 = "precast-convert-precision{from=i64 to=i32 convert-io=true}"
# The name in the table, the module of this package, and the types that it offers.
_PEERS = (
    ("torch.autocast", "peer_autocast", ("f16", "bf16")),
    ("onnxconverter-common", "peer_onnx", ("f16",)),
)

RESNET_HEADER = (
    "Model",
    "Route",
    "Type",
    "Largest error",
    "Cosine",
    "Same top class",
    "Narrow",
    "Constant bytes",
    "Batch norm ops",
    "Transposes",
)
TRANSFORMER_HEADER = (
    "Model",
    "Type",
    "Method",
    "RMS error",
    "Largest error",
    "Cosine",
    "Narrow",
    "Casts",
    "Bytes",
)


def _type_of(mode: str) -> str:
    return "f16" if mode == PROVED else mode


def _optimize(mode: str) -> str:
    evidence = " evidence=proved" if mode == PROVED else ""
    return f"precast-optimize{{precision={_type_of(mode)}{evidence}}}"


def _describe(mode: str) -> str:
    return "f16, proved" if mode == PROVED else mode


@dataclass
class Checker:
    tools: Toolchain
    find_release: Callable[[], Toolchain]  # It may have to be built, so only a ResNet asks.
    runs_peers: bool
    resnet_rows: list[tuple[str, ...]] = field(default_factory=list)
    transformer_rows: list[tuple[str, ...]] = field(default_factory=list)
    targets: Targets = field(default_factory=Targets)
    _subject: str = ""

    def check(self, reference: Reference, modes: Sequence[str]) -> None:
        for dialect in reference.case.dialects:
            for mode in modes:
                if reference.case.is_resnet:
                    self._check_resnet(reference, dialect, mode)
                else:
                    self._check_transformer(reference, mode)

    def _begin(self, subject: str) -> None:
        self._subject = subject
        print(f"checking {subject}", file=sys.stderr, flush=True)

    def _expect(self, met: bool, complaint: str) -> None:
        self.targets.expect(met, f"{self._subject}: {complaint}")

    def _expect_sound(self, model: Optimized, found: Distance, precision: str) -> None:
        self._expect(not model.violation, f"strict validation says: {model.violation}")
        self._expect(not found.non_finite, f"{found.non_finite} results are NaN or inf")
        if precision == "f32":
            most = _LARGEST_F32_ERROR
            self._expect(found.largest <= most, f"the error is {found.largest:.2e}, over {most}")
        else:
            least = _LEAST_COSINE[precision]
            self._expect(found.cosine >= least, f"the cosine is {found.cosine:.6f}, under {least}")

    def _expect_half(self, model: Optimized) -> None:
        size = model.size
        self._expect(size <= _LARGEST_F16_BYTES, f"{size:.1%} of the constant bytes remain")

    def _expect_no_loss(
        self, reference: Reference, old: Optimized, model: Optimized, found: Distance, mode: str
    ) -> None:
        """`old` is the release's result, whose file is still there."""
        casts, old_casts = count_casts(model.listing), count_casts(old.listing)
        self._expect(casts <= old_casts, f"it has {casts} casts, but {old_casts} with the release")
        self._expect(
            model.narrow_share >= old.narrow_share,
            f"{model.narrow_share:.1%} is narrow, but {old.narrow_share:.1%} with the release",
        )
        self._expect(
            model.size <= old.size + _SAME_SIZE,
            f"{model.size:.1%} of the bytes remain, but {old.size:.1%} with the release",
        )
        if mode == "f32":  # Its error is that of the order of sums.
            return
        before = distance(self.tools.run(old.path, reference.inputs), reference.expected)
        self._expect(
            found.rms <= _RELEASE_ERROR_ROOM * before.rms,
            f"the RMS error is {found.rms:.2e}, but {before.rms:.2e} with the release",
        )

    def _check_resnet(self, reference: Reference, dialect: str, mode: str) -> None:
        self._begin(f"{reference.case.name} by {dialect} in {_describe(mode)}")
        precision = _type_of(mode)
        passes = _optimize(mode)
        if dialect == "relay":
            passes += ",precast-relay-to-tosa,precast-optimize"
        model = self.tools.optimize(reference.export(dialect), passes)
        found = distance(self.tools.run(model.path, reference.inputs), reference.expected)
        norms = count_batch_norm_ops(model.listing)
        transposes = count_transposes(model.listing)
        size = model.size
        images = len(reference.expected)

        self._expect_sound(model, found, precision)
        self._expect(not norms, f"{norms} ops of batch norms remain")
        self._expect(transposes <= _MOST_TRANSPOSES, f"{transposes} transposes remain")
        if precision == "f16":
            self._expect(found.same_top == images, "a top class has changed")
        if mode == "f16":
            self._expect_half(model)
        if mode != PROVED:  # The release has no such option.
            old = self.find_release().optimize(reference.export(dialect), passes)
            self._expect_no_loss(reference, old, model, found, mode)
        self.resnet_rows.append(
            (
                reference.case.name,
                dialect,
                _describe(mode),
                found.error_cell(found.largest),
                found.cosine_cell(),
                f"{found.same_top} of {images}",
                f"{model.narrow_share:.1%}",
                f"{model.bytes_after:,} ({size:.1%})",
                str(norms),
                str(transposes),
            )
        )

    def _narrow(self, reference: Reference, passes: str) -> tuple[Optimized, Run]:
        if reference.case.takes_text:
            passes = f"{_I32},{passes}"
        model = self.tools.optimize(reference.export("tosa"), passes)
        output = self.tools.run(model.path, reference.inputs)
        return model, Run(output, model.narrow_share, count_casts(model.listing), model.size)

    def _add_row(self, reference: Reference, precision: str, method: str, run: Run) -> Distance:
        found = distance(run.output, reference.expected)
        self.transformer_rows.append(
            (
                reference.case.name,
                precision,
                method,
                found.error_cell(found.rms),
                found.error_cell(found.largest),
                found.cosine_cell(),
                f"{run.narrow_share:.1%}",
                str(run.casts),
                "-" if run.size is None else f"{run.size:.1%}",
            )
        )
        return found

    def _check_transformer(self, reference: Reference, mode: str) -> None:
        self._begin(f"{reference.case.name} in {_describe(mode)}")
        precision = _type_of(mode)
        model, ours = self._narrow(reference, _optimize(mode))
        method = "**Precast, proved**" if mode == PROVED else "**Precast**"
        found = self._add_row(reference, precision, method, ours)
        self._expect_sound(model, found, precision)
        share = ours.narrow_share
        least = _LEAST_PROVED_SHARE if mode == PROVED else _LEAST_NARROW_SHARE
        self._expect(share >= least, f"{share:.1%} of the multiply-adds are narrow")
        if mode == "f16" or (mode == PROVED and reference.case.takes_text):
            self._expect_half(model)

        if mode == "bf16" and reference.case.takes_text:  # What halving the tables would cost.
            compress = f"{_optimize(mode)},precast-compress-weights{{to=bf16}}"
            _, smaller = self._narrow(reference, compress)
            self._add_row(reference, precision, "Precast, compressed", smaller)
        if self.runs_peers and mode != PROVED:
            self._check_peers(reference, precision, found, share)

    def _check_peers(
        self, reference: Reference, precision: str, found: Distance, share: float
    ) -> None:
        room = _TEXT_F16_ERROR_ROOM if reference.case.takes_text and precision == "f16" else 1
        blanket = f"precast-optimize,precast-convert-precision{{from=f32 to={precision}}}"
        _, all_narrow = self._narrow(reference, blanket)
        peers = {"blanket cast": all_narrow}
        for method, module, precisions in _PEERS:
            if precision in precisions:
                peers[method] = reference.peer(module, precision)
        for method, run in peers.items():
            rival = self._add_row(reference, precision, method, run)
            if run.narrow_share >= share - _SAME_SHARE:
                complaint = f"the RMS error is {found.rms:.2e}, but {rival.rms:.2e} with {method}"
                self._expect(found.rms <= room * rival.rms, complaint)
