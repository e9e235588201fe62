"""The files in deploy/prometheus, as promtool sees them."""

import shutil

import pytest
import yaml

from scraping import PROMETHEUS, promtool, rules

UNIT_TESTS = sorted(PROMETHEUS.glob("*_test.yml"))


def test_promtool_accepts_the_example_configuration_and_its_rules(tmp_path):
    folder = shutil.copytree(PROMETHEUS, tmp_path / "prometheus")
    (folder / "headcount.key").touch()
    assert f"{len(rules())} rules found" in promtool("check", "config", folder / "prometheus.yml")


@pytest.mark.parametrize("file", UNIT_TESTS, ids=lambda file: file.name)
def test_the_rules_pass_their_unit_tests(file):
    assert "SUCCESS" in promtool("test", "rules", file)


def test_the_unit_tests_see_every_rule_firing_and_not_firing():
    tests = [test for file in UNIT_TESTS for test in yaml.safe_load(file.read_text())["tests"]]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    seen = {(case["alertname"], bool(case["exp_alerts"])) for case in cases}
    assert seen == {(alert, fires) for alert in rules() for fires in (True, False)}
