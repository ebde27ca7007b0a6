import pytest

from tests.sanitizers.device import ENGINES, Gpu


@pytest.fixture(params=ENGINES)
def gpu(request):
    return Gpu(request.param)
