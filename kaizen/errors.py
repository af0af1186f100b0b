"""The one error that users see. Its message names the cause and the next step."""


class KaizenError(Exception):
    """Refused or failed, and nothing is lost."""
