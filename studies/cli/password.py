import click

from studies import local
from studies.cli.reporting import plain_errors


@click.command()
@click.argument("email")
@click.option("--remove-two-factor", is_flag=True, help="Also switch two-factor sign-in off, for a lost phone.")
def command(email: str, remove_two_factor: bool) -> None:
    """Print a one-time link that sets a new password for the account with this address."""
    with plain_errors(), local.database():
        from studies.people import accounts

        user = accounts.account_by_email(email)
        if remove_two_factor:
            accounts.remove_two_factor(user)
        click.echo(accounts.password_link(user))
