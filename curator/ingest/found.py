"""What reading a log yields."""

from typing import NamedTuple

from curator.conversation import Conversation, Feedback


class Found(NamedTuple):
    """A conversation, and where it was.

    One that is not `whole` is a fragment of a thread: earlier turns may have come in another
    import, under the same id.
    """

    conversation: Conversation
    place: str
    file: str
    format: str
    whole: bool = True


class LateFeedback(NamedTuple):
    """Feedback on no conversation that was held while reading, for the store to join.

    `message_id` is the `metadata["id"]` of the rated message. A `message` number in `feedback`
    has not been checked against the conversation's length.
    """

    place: str
    conversation_id: str | None
    message_id: str | None
    feedback: Feedback
