"""Text that is not UTF-8 is refused, and never read as other letters."""

import pytest

from raamsim.data.files import decode_text
from raamsim.errors import UserError


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_wide_text_with_no_mark_is_refused(encoding):
    with pytest.raises(UserError, match="line 1 is not UTF-8"):
        decode_text("да нет\tyes no\n".encode(encoding))
