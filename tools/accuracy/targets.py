"""The count of a check's targets. One that is missed is recorded, and the check goes on."""

from dataclasses import dataclass, field


@dataclass
class Targets:
    count: int = 0
    missed: list[str] = field(default_factory=list)

    def expect(self, met: bool, complaint: str) -> None:
        self.count += 1
        if not met:
            self.missed.append(complaint)

    def report(self) -> int:
        """Prints the outcome, and gives the exit status."""
        for complaint in self.missed:
            print(f"missed: {complaint}")
        print(f"{self.count - len(self.missed)} of {self.count} targets met")
        return 1 if self.missed else 0
