from supervisor.agents.settings import Agent


def provider_of(agent: Agent) -> str:
    return agent.model.partition(":")[0]
