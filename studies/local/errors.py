import click


class ServiceError(click.ClickException):
    """The message is one line, and says what to do."""
