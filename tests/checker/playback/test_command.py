import json

import pytest

from trellis_web.cli import main


@pytest.mark.parametrize(
    ("words", "seconds", "levels"),
    [
        ([], 3488, 12),
        (["--plain"], 500_160, 12),
        (["--with", "scheduling,build-reuse"], 357_840, 12),
        (["--plain", "--set", "levels=2", "between=1min"], 2 * 41_350 + 60, 2),
    ],
)
def test_it_prints_the_timeline_as_json(capsys, words, seconds, levels):
    assert main(["model", "--json", *words]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["seconds"], len(result["levels"])) == (seconds, levels)


def test_it_says_that_the_total_is_modelled_and_from_whose_inputs(capsys):
    main(["model"])
    printed = capsys.readouterr().out
    assert printed.startswith("Modelled by Trellis, from LOT's inputs")
    assert printed.endswith("Total: 3,488 s (58 min 8 s), 143× as fast as plain\n")
    main(["model", "--set", "build=1h"])
    assert "your changes" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--with", "warp"], "warp"),
        (["--set", "colour=1"], "--set takes INPUT=VALUE"),
        (["--set", "build"], "--set takes INPUT=VALUE"),
        (["--set", "levels=1000"], "levels cannot be '1000'"),
    ],
)
def test_a_mistake_gets_one_message(capsys, words, message):
    assert main(["model", *words]) == 2
    assert message in capsys.readouterr().err
