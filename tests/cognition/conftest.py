import time

import pytest


@pytest.fixture(autouse=True)
def zone():
    """Sets the local time zone, which starts as UTC."""
    with pytest.MonkeyPatch.context() as patch:

        def set_zone(name):
            patch.setenv("TZ", name)
            time.tzset()

        set_zone("UTC")
        yield set_zone
    time.tzset()
