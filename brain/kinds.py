"""The kinds of note, and the relations between notes."""

from typing import Literal, get_args

Kind = Literal[
    "biography",
    "goals",
    "preferences",
    "responsibilities",
    "protocols",
    "selfcorrection",
    "diary",
    "session",
    "thread",
    "threadEntry",
    "user",
    "domain",
    "information",
    "sources",
    "log",
    "claim",
    "thought",
]
RelationName = Literal[
    "relatesTo",
    "extends",
    "contradicts",
    "supports",
    "causes",
    "references",
    "partOf",
    "worksWith",
    "mentors",
    "instanceOf",
    "supersedes",
    "implements",
    "inspiredBy",
    "sourceOf",
    "derivedFrom",
    "corrects",
]
Status = Literal["active", "dormant", "resolved", "superseded", "eternal"]

KINDS: tuple[str, ...] = get_args(Kind)
RELATIONS: tuple[str, ...] = get_args(RelationName)
STATUSES: tuple[str, ...] = get_args(Status)

MASTER_SINGLETONS = ("biography", "goals", "preferences")
LLM_SINGLETONS = ("responsibilities", "protocols", "selfcorrection")
SINGLETONS = MASTER_SINGLETONS + LLM_SINGLETONS
# Every client writes to the same session and diary note on a given day.
SHARED_RECORDS = ("session", "diary")

# The labels that seal a day, on its log. The first three hold only together.
SEAL = "seal"
SEAL_PREVIOUS = "sealPrev"
SEAL_RECORDS = "sealRecords"
SEAL_LABELS = (SEAL, SEAL_PREVIOUS, SEAL_RECORDS)
SEAL_WITHHELD = "sealWithheld"  # a seal's value, from a device that kept the seal back for a private record

# The label that `forget(about=…)` leaves: `WHOLLY` on a note that it archived, or else digests of passages.
FORGOTTEN = "forgotten"
WHOLLY = "all"

# The labels by which an export gives a person's Markdown file back as it was.
IMPORTED_PATH = "importedPath"  # below the folder of the note's domain
IMPORTED_FILE = "importedFile"  # of each attachment: the start of its bytes' digest, a space, and its path
IMPORTED_COPY = "importedCopy"  # the same for the file in the live vault that an attachment is a copy of
IMPORTED_PROPERTY = "importedProperty"  # each key of its frontmatter, as it was typed
IMPORTED_HEADING = "importedHeading"  # a first heading that only repeated the title
IMPORTED_LEVELS = "importedLevels"  # of its headings, a digit each, if the body cannot hold them
IMPORT_LABELS = (
    IMPORTED_PATH,
    IMPORTED_FILE,
    IMPORTED_COPY,
    IMPORTED_PROPERTY,
    IMPORTED_HEADING,
    IMPORTED_LEVELS,
)
