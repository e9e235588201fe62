import pytest

pytest.register_assert_rewrite("alerted", "remains", "steady_load")
