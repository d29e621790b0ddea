import numpy as np  # noqa: F401 (it loads the library)
import pytest
from threadpoolctl import ThreadpoolController

from raamsim.runs.run import _libraries, one_blas_thread


def test_the_callers_threads_come_back_whichever_run_ends_first():
    _libraries.cache_clear()
    libraries = ThreadpoolController().select(user_api="blas")
    if not libraries:
        pytest.skip("This numpy's library has no setting for its threads.")

    def threads():
        return {library["num_threads"] for library in libraries.info()}

    with libraries.limit(limits=2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
