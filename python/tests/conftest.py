import pytest

import proscenium as ps


@pytest.fixture
def scene():
    """It shows unlit colours as they are."""
    with ps.Scene(antialias=False, shadows=False, tone_mapping="none") as scene:
        yield scene
