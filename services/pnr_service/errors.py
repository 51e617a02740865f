"""Every failure that the service explains to its user in one line."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

FULL_STORE_CURES = (
    "raise its maxmemory, shorten a topic's --retain, add an --archive, or delete a topic"
)


class PnrError(Exception):
    """The root of all expected failures. The message is complete without a traceback."""


class BadInputError(PnrError):
    """A setting, name or time that cannot be used."""


class BadFieldsError(BadInputError):
    """Every field that cannot be used, with its cause. No cause names its own field."""

    def __init__(self, causes: Mapping[str, str]) -> None:
        said = (
            f"{name} {cause}" if cause.startswith(("must ", "needs ")) else f"{name}: {cause}"
            for name, cause in causes.items()
        )
        super().__init__("; ".join(said))
        self.causes = dict(causes)

    def renamed(self, name_of: Callable[[str], str]) -> "BadFieldsError":
        return BadFieldsError({name_of(name): cause for name, cause in self.causes.items()})


class Causes(dict[str, str]):
    """Gathers what is wrong with each field, so that all of it is said at once."""

    @contextmanager
    def of(self, name: str) -> Iterator[None]:
        try:
            yield
        except BadFieldsError as error:
            self.update(error.causes)
        except BadInputError as error:
            self[name] = str(error)

    def raise_any(self) -> None:
        if self:
            raise BadFieldsError(self)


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


class OutdatedError(PnrError):
    """What a request was about has since been replaced, so it is not carried out."""


class UnavailableError(PnrError):
    """A server cannot do its job now. Waiting may help."""


class StoreFullError(UnavailableError):
    """The store takes only commits that do not make it larger."""


class ModelUnavailableError(PnrError):
    """A topic's model cannot be loaded now. Only the topics that name it have to wait."""


class DiskError(UnavailableError):
    """This machine's disk is full or failing. Only a lasting process waits for it."""


class StoreEmptiedError(PnrError):
    """The store lost everything, and an operator must choose how to go on."""
