import logging

import pytest

pytest.register_assert_rewrite("tests.fixture")


class _Failing(logging.Handler):
    def emit(self, record):
        pytest.fail(record.getMessage())


# The engine logs a finding whose rule its check has not declared, as `--select` would lose it.
logging.getLogger("ll_lsp.checking.engine").addHandler(_Failing(logging.ERROR))
