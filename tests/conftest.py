import logging
import signal

import pytest

from ll_lsp.store import collector

pytest.register_assert_rewrite("tests.fixture")


class _Failing(logging.Handler):
    def emit(self, record):
        pytest.fail(record.getMessage())


# The engine logs a finding whose rule its check has not declared, as `--select` would lose it.
logging.getLogger("ll_lsp.checking.engine").addHandler(_Failing(logging.ERROR))

# A shell starts a background job with SIGINT ignored, and the tests of Ctrl-C would inherit that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """As the command line does. At Python's own pace, collecting takes a large share of a run."""
    collector.freeze()
    collector.set_pace(collector.BULK)
