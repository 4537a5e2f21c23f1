"""The targets, and the rows of the two tables.

A ResNet is checked in f32, f16 and bf16, for its error and for what folding leaves of it. A
transformer is checked in f16 and bf16, and must be no less accurate than each peer that narrows as
much of the work. A missed target is recorded, and the checks go on.
"""

import sys
from dataclasses import dataclass, field

from .listing import count_batch_norm_ops, count_casts, count_transposes
from .measures import Distance, distance
from .reference import Reference, Run
from .toolchain import Optimized, Toolchain

_LEAST_COSINE = {"f16": 0.9999, "bf16": 0.999}
_LARGEST_F32_ERROR = 1e-4
_LARGEST_F16_BYTES = 0.51
_MOST_TRANSPOSES = 2
_LEAST_NARROW_SHARE = 0.95
# A peer is a fair rival unless it leaves this much more of the work in f32.
_SAME_SHARE = 0.01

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


@dataclass
class Checker:
    tools: Toolchain
    resnet_rows: list[tuple[str, ...]] = field(default_factory=list)
    transformer_rows: list[tuple[str, ...]] = field(default_factory=list)
    targets: int = 0
    missed: list[str] = field(default_factory=list)
    _subject: str = ""

    def check(self, reference: Reference) -> None:
        if reference.case.is_resnet:
            for dialect in reference.case.dialects:
                for precision in ("f32", "f16", "bf16"):
                    self._check_resnet(reference, dialect, precision)
        else:
            for precision in ("f16", "bf16"):
                self._check_transformer(reference, precision)

    def _begin(self, subject: str) -> None:
        self._subject = subject
        print(f"checking {subject}", file=sys.stderr, flush=True)

    def _expect(self, met: bool, complaint: str) -> None:
        self.targets += 1
        if not met:
            self.missed.append(f"{self._subject}: {complaint}")

    def _expect_sound(self, model: Optimized, found: Distance, precision: str) -> None:
        self._expect(not model.violation, f"strict validation says: {model.violation}")
        self._expect(not found.non_finite, f"{found.non_finite} results are NaN or inf")
        if precision == "f32":
            most = _LARGEST_F32_ERROR
            self._expect(found.largest <= most, f"the error is {found.largest:.2e}, over {most}")
        else:
            least = _LEAST_COSINE[precision]
            self._expect(found.cosine >= least, f"the cosine is {found.cosine:.6f}, under {least}")

    def _check_resnet(self, reference: Reference, dialect: str, precision: str) -> None:
        self._begin(f"{reference.case.name} by {dialect} in {precision}")
        passes = f"precast-optimize{{precision={precision}}}"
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
            self._expect(size <= _LARGEST_F16_BYTES, f"{size:.1%} of the constant bytes remain")
        self.resnet_rows.append(
            (
                reference.case.name,
                dialect,
                precision,
                found.error_cell(found.largest),
                found.cosine_cell(),
                f"{found.same_top} of {images}",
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

    def _check_transformer(self, reference: Reference, precision: str) -> None:
        self._begin(f"{reference.case.name} in {precision}")
        optimize = f"precast-optimize{{precision={precision}}}"
        model, ours = self._narrow(reference, optimize)
        found = self._add_row(reference, precision, "**Precast**", ours)
        self._expect_sound(model, found, precision)
        share = ours.narrow_share
        self._expect(share >= _LEAST_NARROW_SHARE, f"{share:.1%} of the multiply-adds are narrow")

        if reference.case.takes_text:  # What halving the embedding tables costs; not a target.
            compress = f"{optimize},precast-compress-weights{{to={precision}}}"
            _, smaller = self._narrow(reference, compress)
            self._add_row(reference, precision, "Precast, compressed", smaller)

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
                self._expect(found.rms <= rival.rms, complaint)
