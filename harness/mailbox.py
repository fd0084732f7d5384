"""A real SMTP server on loopback that keeps what it is sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from email import message_from_bytes, policy
from email.message import Message

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session

from studies.local.stack import LOOPBACK, free_port


@contextmanager
def mailbox() -> Iterator[tuple[str, list[Message]]]:
    """Yields the value for EMAIL_URL, and the list that fills with messages."""
    messages: list[Message] = []

    class Handler:
        async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
            messages.append(message_from_bytes(envelope.original_content or b"", policy=policy.default))
            return "250 OK"

    controller = Controller(Handler(), LOOPBACK, free_port(), server_hostname="localhost", ready_timeout=60)
    controller.start()
    try:
        yield f"smtp://{LOOPBACK}:{controller.port}", messages
    finally:
        controller.stop()
