import pytest

pytest.register_assert_rewrite("shared.replay", "upkeep.alerted")
