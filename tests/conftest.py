import pytest

pytest.register_assert_rewrite("harness", "rig", "injection")
from harness import Desk  # noqa: E402
from rig import Rig  # noqa: E402


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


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


@pytest.fixture
def due(rig):
    rig.play()
    rig.chain.wait_days()
    return rig


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "evm":
            item.add_marker("chain")


def pytest_terminal_summary(terminalreporter):
    points = sum(value for report in terminalreporter.getreports("passed")
                 for name, value in report.user_properties if name == "fault_points")
    if points:
        terminalreporter.write_line(f"{points:,} fault points were tried")
