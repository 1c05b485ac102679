import pytest

pytest.register_assert_rewrite("harness")
from harness import Desk  # noqa: E402


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
