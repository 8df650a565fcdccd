"""Every number that says how much a sign counts in a search of conversations. docs/recall.md says how they were chosen."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    """Coverage is the share of the query's words that a text holds, the rare ones counting more."""

    # BM25
    saturation: float = 1.2  # k1
    damping: float = 0.4  # b
    usual_size: int = 600  # characters; fixed, so that no message's score depends on another's length
    unseen: int = (
        30  # chunks that are imagined beside those stored, so that in a first chat no word is common
    )
    in_title: float = 0.3  # occurrences, where one in the message counts as 1
    passage: float = 0.5  # of the score of the words that stand within one passage, added to the chunk's

    # who spoke
    assistant: float = 0.5  # multiplies the score of its words
    reply_for_user: float = 0.3  # of the score of the assistant's reply, added to the user's message
    question_for_reply: float = 0.5  # of the score of a message, added to the one that answers it

    days: float = 1.5  # the share by which a score grows on the days asked about

    # noise: nothing is found unless a passage covers this much
    covered: float = 0.45
    covered_if_long: float = 0.25  # in its place, for a query of more than four terms
    weakest: float = 0.3  # of the best score
    same_subject: float = 0.6  # of the best message's coverage, for a later one to be shown beside it


WEIGHTS = Weights()
