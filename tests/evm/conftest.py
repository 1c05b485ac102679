import pytest

pytest.register_assert_rewrite("rig")
from rig import Rig  # noqa: E402


@pytest.fixture
def make_rig(tmp_path):
    rigs = []

    def make(*arguments, **options):
        rigs.append(Rig(tmp_path, *arguments, **options))
        return rigs[-1]

    yield make
    for rig in rigs:
        rig.stop()


@pytest.fixture
def rig(make_rig):
    return make_rig()
