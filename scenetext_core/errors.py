"""The one kind of error that users are shown."""


class InputError(ValueError):
    """Something a user brought cannot be used. The message is one sentence naming it and the cause."""
