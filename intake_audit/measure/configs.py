"""A site's config files, each read once and parsed once, however many rules use it."""

from collections.abc import Callable, Hashable, Mapping
from typing import TypeVar

from intake_audit import formats
from intake_audit.errors import Reason, Unmeasured
from intake_audit.formats.document import Document, Source
from intake_audit.measure import text
from intake_audit.measure.root import Root

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


def _once(known: dict[K, V | Unmeasured], key: K, work: Callable[[], V]) -> V:
    """A failure is remembered too, but not a timeout: the next probe may have more time."""
    if key not in known:
        try:
            known[key] = work()
        except Unmeasured as error:
            if error.reason == Reason.TIMEOUT:
                raise
            known[key] = error
    result = known[key]
    if isinstance(result, Unmeasured):
        raise result.with_traceback(None)
    return result


class Configs:
    def __init__(self, root: Root, read_before: Mapping[str, bytes] | None = None) -> None:
        self.root = root
        self._contents: dict[str, bytes | Unmeasured] = dict(read_before or {})
        self._documents: dict[tuple[str, str, str | None], Document | Unmeasured] = {}

    def already_read(self, real: str) -> bytes | None:
        content = self._contents.get(real)
        return content if isinstance(content, bytes) else None

    def text(self, path: str, encoding: str | None) -> str:
        real = self.root.file(path)

        def read() -> bytes:
            with self.root.open(real) as file:
                return text.read_whole(file, path)

        return text.decode(_once(self._contents, real, read), path, encoding)

    def document(self, path: str, format_name: str, encoding: str | None = None) -> Document:
        def parse() -> Document:
            return formats.parse(format_name, Source(path, self.text(path, encoding), _Included(self, encoding)))

        return _once(self._documents, (path, format_name, encoding), parse)


class _Included:
    """The `Files` that a format follows includes through."""

    def __init__(self, configs: Configs, encoding: str | None) -> None:
        self._configs, self._root, self._encoding = configs, configs.root, encoding
        self.whole_machine = configs.root.site.whole_machine

    def text(self, path: str) -> str:
        return self._configs.text(path, self._encoding)

    def matches(self, pattern: str) -> list[str]:
        paths = [path for path in self._root.glob(pattern).paths if not self._root.is_folder(path)]
        if len(paths) > 1:
            self._root.expect(path for path in paths if self._configs.already_read(path) is None)
        return paths

    def has_folder(self, path: str) -> bool:
        return self._root.is_folder(path)
