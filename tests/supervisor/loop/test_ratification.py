"""What the console's standings become for the kernel."""

from types import SimpleNamespace

import pytest

from review.standing import SENT_BACK
from supervisor.kernel import events
from supervisor.loop import ratification
from supervisor.models import Run
from tests.supervisor.kernel import runs


@pytest.mark.parametrize(("is_example", "told"), [(False, [events.SentBack]), (True, [])])
def test_a_send_back_reaches_every_run_but_the_example(is_example, told):
    asking = runs.Run(runs.tablet(Main=runs.node())).judge_all().review("advance")
    standing = SimpleNamespace(
        state=SENT_BACK,
        checklist=SimpleNamespace(tablet_pin=asking.pin()),
        complaints=[SimpleNamespace(id=1, comment="Too weak.", author_name="Ada")],
    )
    news = ratification._news(Run(is_example=is_example), asking.state, {"thm": standing}, True)
    assert list(map(type, news)) == told
