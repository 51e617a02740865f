"""Every failure that the service explains to its user in one line."""


class PnrError(Exception):
    """The root of all expected failures. The message is complete without a traceback."""


class BadInputError(PnrError):
    """A setting, name or time that cannot be used."""


class BadDocumentError(BadInputError):
    """A document that must be rejected, with its topic if that much could be read."""

    def __init__(self, cause: str, topic: str | None = None) -> None:
        super().__init__(cause)
        self.topic = topic


class MissingFieldError(BadDocumentError):
    """A document with no topic, or nothing to read."""


class AmbiguousDateError(BadInputError):
    """A date such as 6/4/2010, which can be read in two ways."""


class NotFoundError(PnrError):
    """No such topic, batch or document."""


class UnavailableError(PnrError):
    """A server cannot do its job now. Waiting may help."""


class ModelUnavailableError(PnrError):
    """A topic's model cannot be loaded now. Only the topics that name it have to wait."""


class StoreEmptiedError(PnrError):
    """The store lost everything, and an operator must choose how to go on."""
