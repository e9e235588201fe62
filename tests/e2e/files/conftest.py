import pytest
from reading import Reader


@pytest.fixture
def read(headcount, tmp_path):
    return Reader(headcount, tmp_path)
