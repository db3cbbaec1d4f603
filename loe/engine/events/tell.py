"""`tell`: a private word in a power's next report."""

from loe.engine.events.context import EventContext
from loe.engine.events.event import Event


def tell(context: EventContext) -> str:
    subject = context.cells.text("Subject")
    about = f", on {subject}" if subject else ""
    return f"From the moderator{about}: {context.read('Detail', str)}"


TELL = Event(
    name="tell",
    handler=tell,
    help="A private word goes into the power's next report. It needs no Reason.",
    subject="(what it is about)",
    detail="the text",
    is_private_word=True,
)
