"""The one exception that stands for a user's mistake."""


class UserError(Exception):
    """Bad input. The message is one line that names the cause; the command line prints it and exits with 2."""
