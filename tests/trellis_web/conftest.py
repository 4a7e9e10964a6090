from tests.services import postgres, redis, shared  # noqa: F401
