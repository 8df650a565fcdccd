"""A pytest plugin for CI: a skip is a failure, unless the test needs a real Trilium."""

import pytest

from tests.support.needs import TRILIUM_SKIP


def _fail_if_skipped(report):
    if report.skipped and TRILIUM_SKIP not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"CI must not skip: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))
