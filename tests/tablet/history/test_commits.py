import pytest

from tablet.history.commits import phases, ratifications, read_commit


def commit(subject, author="Ada"):
    head = f"tree 1\nauthor {author} <ada@example.org> 86400 +0100\n\n"
    return read_commit("abc", (head + subject + "\n\nThe body.\n").encode())


@pytest.mark.parametrize(
    ("subject", "read"),
    [
        (
            "supervisor2 checkpoint 000116 | cycle 22 | TheoremStating | Start | A",
            (22, "stating", "A"),
        ),
        (
            "supervisor2 checkpoint 000161 | cycle 31 | ProofFormalization | Start",
            (31, "proving", ""),
        ),
        ("supervisor2 checkpoint 000670 | cycle 140 | Complete | Complete", (140, "complete", "")),
        ("trellis checkpoint | cycle 22 | proving | A", (22, "proving", "A")),
        ("trellis checkpoint | cycle 0 | stating", (0, "stating", "")),
        ('Revert "trellis checkpoint | cycle 2 | proving"', (None, "", "")),
        ("", (None, "", "")),
    ],
)
def test_a_checkpoints_subject_gives_its_cycle_phase_and_node(subject, read):
    found = commit(subject)
    assert (found.cycle, found.phase, found.active) == read


def test_no_address_or_control_character_is_kept():
    found = commit("Thank <bo@example.org> and\x1b cy@example.org, twice", "ada@example.org")
    assert (found.subject, found.author) == ("Thank … and …, twice", "…")
    assert found.date.isoformat() == "1970-01-02T00:00:00+00:00"


def test_a_ratification_is_the_last_checkpoint_before_proving_whatever_the_cycles():
    run = [(1, "stating"), (1, "stating"), None, (7, "proving"), (3, "cleanup"), (1, "stating")]
    commits = [
        commit("trellis checkpoint | cycle {} | {}".format(*c) if c else "Mend") for c in run
    ]
    assert ratifications(commits) == [1]
    assert ratifications([*commits, commits[3]]) == [1, 5]
    assert phases(commits) == [
        ("stating", 0, 1),
        ("proving", 3, 3),
        ("cleanup", 4, 4),
        ("stating", 5, 5),
    ]
