"""Documents that are zip files, unpacked within a limit."""

import io
import zipfile
import zlib
from typing import TYPE_CHECKING

from graftwork.errors import SourceError
from graftwork.pipeline.sources.formats.data import load_xml

if TYPE_CHECKING:
    from lxml.etree import _Element

LARGEST_UNPACKED = 64 << 20
DAMAGED = "it is a damaged zip file, or one that is protected by a password"


class Archive:
    def __init__(self, data: bytes) -> None:
        try:
            self.file = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise SourceError(DAMAGED) from error
        self.names = set(self.file.namelist())
        self.unpacked = 0

    def read(self, name: str) -> bytes:
        """Nothing if there is no such member."""
        if name not in self.names:
            return b""
        entry = self.file.getinfo(name)
        self.unpacked += entry.file_size
        if self.unpacked > LARGEST_UNPACKED:
            raise SourceError(f"it unpacks to more than {LARGEST_UNPACKED >> 20} MB, which is the limit")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or entry.flag_bits & 1:
            raise SourceError(DAMAGED)
        try:
            with self.file.open(entry) as member:
                return member.read(LARGEST_UNPACKED)  # with a size, no more is unpacked, whatever the entry claims
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            raise SourceError(DAMAGED) from error

    def xml(self, name: str) -> "_Element":
        """An empty element if there is no such member."""
        return load_xml(self.read(name) or b"<missing/>")
