"""The judgement on a certificate and a checkout. It needs no site, and Lean only if asked."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from checker.advisories import open_now
from checker.axioms import unratified
from checker.result import Verdict, Verification
from review.certificates import comparing, signing
from review.certificates.comparing import Difference, Files
from review.certificates.document import Certificate, understand
from tablet.edition import Edition


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    reason: str | None
    """`signature`, `key`, `unratified`, `differs` or `check`."""
    message: str
    fingerprint: str | None = None
    key_expected: bool = False
    certificate: Certificate | None = None
    differences: tuple[Difference, ...] = ()
    files: Files | None = None
    uncovered: tuple[str, ...] = ()
    """The checkout's targets of which the certificate says nothing."""
    check: Verification | None = None

    @property
    def advisories(self) -> list[str]:
        """The certificate's, and any that this Trellis has learnt of since."""
        checks = self.certificate.checks if self.certificate else ()
        kernels = (vars(kernel) for check in checks for kernel in check.kernels)
        return open_now(kernels, (a for check in checks for a in check.advisories))


def verify(text: str, edition: Edition, expected_key: str | None = None) -> Outcome:
    try:
        signed, key = signing.unseal(text)
    except signing.Forged as fault:
        return Outcome("rejected", "signature", str(fault))
    signer = signing.fingerprint(key)
    if expected_key and expected_key not in signing.spellings(key):
        message = f"It is signed by the key {signer}, and not by the one that you expect."
        return Outcome("rejected", "key", message, signer)
    certificate = understand(signed)
    labels = {target.label for target in certificate.targets}
    files = comparing.files(certificate, edition)
    outcome = Outcome(
        "accepted",
        None,
        _agreement(certificate, files),
        signer,
        bool(expected_key),
        certificate,
        tuple(comparing.differences(certificate, edition)),
        files,
        tuple(target.label for target in edition.outline.targets if target.label not in labels),
    )
    if not certificate.ratified:
        return replace(
            outcome, verdict="rejected", reason="unratified", message="It ratifies nothing."
        )
    return _by_differences(outcome, outcome.differences)


def _agreement(certificate: Certificate, files: Files) -> str:
    count = f"{len(certificate.ratified)} of {len(certificate.targets)}"
    caveat = " Its Lean files have changed, so its proofs are not vouched for."
    said = f"The checkout has the ratified statements of {count} targets."
    return said + caveat if files.changed else said


def _by_differences(outcome: Outcome, found: tuple[Difference, ...]) -> Outcome:
    if not found:
        return replace(outcome, differences=())
    message = f"For {found[0].target}: {found[0].message}"
    message += f" There are {len(found)} differences in all." if len(found) > 1 else ""
    return replace(
        outcome, verdict="rejected", reason="differs", message=message, differences=found
    )


def with_check(
    outcome: Outcome, run: Callable[[dict[str, str], list[str]], Verification]
) -> Outcome:
    """`run` makes the trusted check, given the meaning hashes and the extra axioms."""
    if outcome.certificate is None or outcome.reason == "unratified":
        return outcome
    certified = [(t, r) for t, r in outcome.certificate.ratified if r.hashes]
    labels = {target.label for target, _ in certified}
    count = f"{len(certified)} of {len(outcome.certificate.targets)}"
    # A meaning hash outranks the Lean's text, but says nothing of the LaTeX or the paper.
    left = tuple(d for d in outcome.differences if d.kind != "lean" or d.target not in labels)
    if left:
        return outcome
    if not certified:
        message = (
            "Its targets were ratified on provisional closures, so it holds no hash to check. "
            "`trellis verify` checks the proofs as they are stated."
        )
        return replace(outcome, verdict="undecided", reason="check", message=message)
    hashes = {name: hash for _, ratified in certified for name, hash in ratified.hashes.items()}
    check = run(hashes, sorted({axiom for _, ratified in certified for axiom in ratified.axioms}))
    outcome = replace(outcome, check=check, reason="check")
    if check.verdict != "accepted":
        return replace(outcome, verdict=check.verdict, message=check.message)
    found = check.as_json()
    for target, ratified in certified:
        if extra := unratified(found, target.nodes, ratified.axioms):
            message = (
                f"{target.label} rests on the axiom {extra[0]}, which was not ratified for it."
            )
            return replace(outcome, verdict="rejected", message=message)
    message = f"The checkout proves what was ratified, for {count} targets."
    return replace(outcome, verdict="accepted", reason=None, message=message, differences=())
