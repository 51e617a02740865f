"""The archive's objects, each a pack of values from a run of one topic's batches.

The store keeps a pointer in place of each value, so reading needs no index of a pack.
"""

import os
import re
import struct
from collections.abc import Mapping
from typing import NamedTuple

import xxhash

from pnr_service.ports import Key

# Neither MessagePack nor a zstd frame begins so.
POINTER_MARK = 0xC1
_POINTER = struct.Struct(">B16sIH8sIII")
_NAME = re.compile(r"([0-9a-f]{32})/(\d{10})-(\d{10})-([0-9a-f]{16})")


class Pack(NamedTuple):
    topic_digest: bytes
    batches: range
    # Random, so that a sweep never takes a new pack for the stray that it has decided to delete.
    nonce: bytes

    @property
    def name(self) -> str:
        """A topic's packs sort by age."""
        span = f"{self.batches[0]:010}-{self.batches[-1]:010}"
        return f"{self.topic_digest.hex()}/{span}-{self.nonce.hex()}"

    @classmethod
    def named(cls, name: str) -> "Pack | None":
        """Also the pack that an unfinished file was to be. None for a stranger's object."""
        if not (found := _NAME.match(name)):
            return None
        batches = range(int(found[2]), int(found[3]) + 1)
        return cls(bytes.fromhex(found[1]), batches, bytes.fromhex(found[4])) if batches else None


class Pointer(NamedTuple):
    pack: Pack
    place: range
    checksum: int

    def encode(self) -> bytes:
        (topic, batches, nonce), place = self.pack, self.place
        span = batches.start, len(batches)
        return _POINTER.pack(
            POINTER_MARK, topic, *span, nonce, place.start, len(place), self.checksum
        )

    @classmethod
    def decode(cls, data: bytes) -> "Pointer":
        _, topic, first, count, nonce, start, length, checksum = _POINTER.unpack(data)
        pack = Pack(topic, range(first, first + count), nonce)
        return cls(pack, range(start, start + length), checksum)

    def fits(self, value: bytes) -> bool:
        return xxhash.xxh32_intdigest(value) == self.checksum


def topic_digest(name: str) -> bytes:
    return xxhash.xxh3_128_digest(name.encode())


def build_pack(
    name: str, batches: range, values: Mapping[Key, bytes]
) -> tuple[Pack, bytes, dict[Key, bytes]]:
    """The pack, its bytes, and each value's pointer."""
    data = b"".join(values.values())
    pack = Pack(topic_digest(name), batches, os.urandom(8))
    pointers, start = {}, 0
    for key, value in values.items():
        place = range(start, start := start + len(value))
        pointers[key] = Pointer(pack, place, xxhash.xxh32_intdigest(value)).encode()
    return pack, data, pointers
