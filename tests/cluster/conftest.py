from tests.cluster.machines import on, site  # noqa: F401
from tests.services import postgres, redis, shared  # noqa: F401
