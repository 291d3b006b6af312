"""Causes that the dashboard words for the owner. A service sends the code of each beside its English sentence."""


class Cause:
    """A code is the name in lower case."""

    # Why a file is not indexed.
    HIDDEN_NAME = "Names that start with a dot are not indexed."
    OWNERS_PATTERN = "A pattern in AIW_EXCLUDE matches it."
    DEPENDENCIES = "It is a folder of software dependencies."
    SYSTEM_FOLDER = "It is a system folder."
    ENVIRONMENT = "It is a software environment or a cache."
    SYSTEM_FILE = "It is a lock file or a system file."
    KEY_FILE = "It is a kind of file that holds keys or credentials."
    GENERATED = "It is generated or minified code."
    LINK = "Links and special files are never opened."
    UNKNOWN_TYPE = "Files of this type are not read. docs/formats.md lists those that are."
    OUT_OF_MEMORY = "Reading the file needs more memory than the limit allows."

    # Why a file job ended, or what its diff does not show.
    TIME_LIMIT = "It was stopped at the time limit."
    STOPPED = "The owner stopped it."
    PAUSED = "The owner paused all file access."
    GRANT_WITHDRAWN = "The owner withdrew a grant."
    RESTARTED = "The service restarted, which makes every project read-only."
    STALE_HASH = "The file has changed since that hash. Read it again, and propose the change on what it holds now."
    TEXT_ONLY = "Only the document's text is compared."
    SAME_TEXT = "The file changes, but its text reads the same, so this diff cannot show the change."
    MASKED = "Credentials, card numbers and resident numbers are masked. A change to one of them does not show here."

    # Why a request is refused.
    BLANK = "Do not leave this blank."
    NOT_A_URL = "Use one http or https URL, with no text around it."
    RESERVED_NAME = "This name is reserved. Use the agent's own name, such as codex."
    NAME_TAKEN = "Another topic has or had this name. Use merge to join the two."
    NO_ITEM = "No item has this id. It may have been forgotten."
    INDEX_REBUILDING = "The search index is being rebuilt. Try again shortly; reads still work."
    CHANGED_SINCE_JOB = "It has changed since that job, so undoing it would lose work. Undo the later changes first."
    NOT_PENDING = "This job is not waiting for approval any more."
    CANNOT_CONFINE = "Commands are refused, since this server cannot confine them. That needs Linux 6.2 with Landlock."
    UNCONFINED = "Commands are set to run unconfined, so each one needs the owner's approval."


CODES: dict[str, str] = {sentence: name.lower() for name, sentence in vars(Cause).items() if name.isupper()}


def code_of(sentence: str | None) -> str:
    """Empty for any other text. The catalogue and the jobs store only the sentence."""
    return CODES.get(sentence or "", "")
